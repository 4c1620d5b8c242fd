#pragma once

#include <llvm/IR/IRBuilder.h>

#include "backend/cpu/passes/shapes.hpp"

namespace cruller::backend::cpu {

/// A vector of lanes for each scalar in a value: four for a float4, two for a pair.
using Parts = llvm::SmallVector<llvm::Value*, 2>;

/// What stands for an original value in the widened code. Which members are set follows from its shape.
struct Wide {
  llvm::Value* base = nullptr;  ///< The first lane's value, whether or not that lane is active.
  Parts parts;
  /// The low 32 bits of an integer, or of a pointer's distance from its root. Addresses are cheaper in that form.
  llvm::Value* low = nullptr;

  /// The members that are set.
  llvm::SmallVector<llvm::Value**> slots();
};

/// The lanes that execute some code. There is always at least one, except where that code has no effects.
struct Mask {
  llvm::Value* lanes;
  bool firstIsActive;

  [[nodiscard]] bool isFull() const {
    return llvm::isa<llvm::Constant>(lanes) && llvm::cast<llvm::Constant>(lanes)->isAllOnesValue();
  }
};

struct WideningOptions {
  unsigned width;
  bool narrowOffsets;
  bool hasCheapMasks;
  bool convertsLongs;
};

/// Emits widened code, and converts the original values to whichever form a use needs.
class WideBuilder : public llvm::IRBuilder<> {
 public:
  WideBuilder(llvm::Function& function, const Shapes& valueShapes, const WideningOptions& widening);

  const Shapes& shapes;
  const WideningOptions options;

  Wide& operator[](const llvm::Value* original) { return values_[original]; }

  llvm::Value* base(llvm::Value* original);
  Parts parts(llvm::Value* original);
  llvm::Value* vector(llvm::Value* original) { return parts(original)[0]; }
  llvm::Value* low(llvm::Value* original);
  /// The start of the one small object that a pointer is in; null if that is not known.
  llvm::Value* root(llvm::Value* pointer);
  /// `original` in the form that `phi` has.
  Wide like(llvm::Value* original, llvm::PHINode& phi);

  [[nodiscard]] llvm::VectorType* wide(llvm::Type* scalar) const {
    return llvm::FixedVectorType::get(scalar, options.width);
  }
  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(options.width, scalar); }
  /// 0, stride, 2 * stride and so on.
  [[nodiscard]] llvm::Constant* steps(llvm::Type* integer, int64_t stride) const;
  llvm::Value* bitsOf(llvm::Value* mask) { return CreateBitCast(mask, getIntNTy(options.width)); }
  llvm::Value* any(llvm::Value* mask) { return CreateIsNotNull(bitsOf(mask)); }
  llvm::Value* all(llvm::Value* mask) {
    return CreateICmpEQ(bitsOf(mask), getInt(llvm::APInt::getAllOnes(options.width)));
  }
  llvm::Value* firstActiveLane(const Mask& mask);
  llvm::BasicBlock* newBlock();
  llvm::AllocaInst* stackRoom(llvm::Type* type);
  /// Room on the stack for a scalar for each lane.
  llvm::AllocaInst* laneArray(llvm::Type* scalar);

  /// Branches on `condition`, and merges what the two callbacks emit.
  Parts choose(llvm::Value* condition, llvm::function_ref<Parts()> usual, llvm::function_ref<Parts()> rare);

  /// Runs a copy of the instruction for each active lane in turn. It works for anything.
  Parts replicate(llvm::Instruction& original, const Mask& mask);

  /// The scalar types that a type is made of, in the order of its Parts.
  static llvm::SmallVector<llvm::Type*> scalarsOf(llvm::Type* type);

 private:
  void flatten(llvm::Value* value, Parts& scalars);
  llvm::Value* assemble(llvm::Type* type, llvm::function_ref<llvm::Value*(llvm::Type*)> nextScalar);

  llvm::Function& function_;
  llvm::BasicBlock* originalEntry_;
  llvm::DenseMap<const llvm::Value*, Wide> values_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> roots_;
};

}  // namespace cruller::backend::cpu
