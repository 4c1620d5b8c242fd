#pragma once

#include <llvm/IR/ValueHandle.h>

#include "backend/compiler/builtin_linker.hpp"
#include "backend/compiler/kernel_info.hpp"
#include "backend/compiler/specialization.hpp"

namespace cruller::compiler {

/// Makes a kernel skip and report each access that leaves its argument or variable, as check_abi.h describes. A read
/// that is skipped gives zero. KernelLowering says what the objects are as it comes across them.
class BoundsChecks {
 public:
  /// `program` is the module that the kernel is imported from.
  BoundsChecks(const llvm::Module& program, const KernelInfo& kernel, const Specialization& facts);

  /// For each argument that has a range, in order: the pointer that the kernel gets, or an image's pixels.
  void addArgument(llvm::Value& pointer) { arguments_.emplace_back(&pointer); }
  /// `index` is its place among the program's variables. A constant is not one until `insert`, so that no read beyond
  /// it is folded away.
  void addVariable(llvm::GlobalVariable& variable, size_t index);
  /// The variable is now at this address.
  void moveVariable(const llvm::GlobalVariable& variable, llvm::Value& address);

  /// Call it once everything is inlined. The checks call builtins that are still to be inlined, and one that is not.
  void insert(llvm::Function& entry, llvm::Value& block, BuiltinLinker& builtins);

  static constexpr llvm::StringLiteral kReport = "__cruller_report_fault";

 private:
  struct Variable {
    llvm::WeakTrackingVH address;
    uint64_t object;
    uint64_t bytes;
    bool isConstant;
  };
  class Inserter;

  const KernelInfo& kernel_;
  const Specialization& facts_;
  bool mayStoreConstants_;
  std::vector<llvm::WeakTrackingVH> arguments_;
  std::vector<Variable> variables_;
};

}  // namespace cruller::compiler
