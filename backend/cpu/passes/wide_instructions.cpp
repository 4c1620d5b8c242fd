#include "backend/cpu/passes/wide_instructions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <numeric>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/limit_tests.hpp"
#include "backend/cpu/passes/primitives.hpp"
#include "backend/cpu/passes/wide_atomics.hpp"
#include "backend/cpu/passes/wide_division.hpp"
#include "backend/cpu/passes/wide_memory.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

class InstructionWidener {
 public:
  InstructionWidener(WideBuilder& builder, Instruction& instruction, const Mask& mask)
      : builder_(builder), original_(instruction), mask_(mask) {}

  Wide widen() {
    const Shape shape = builder_.shapes.of(&original_);
    Wide wide;
    if (shape.hasBase()) wide.base = emitBase();
    if (shape.kind != Shape::Kind::Strided) wide.parts = emitParts();
    if (!shape.hasBase()) wide.low = emitLow();
    return wide;
  }

 private:
  Value* operand(unsigned index) { return original_.getOperand(index); }
  bool isUniform(const Value* value) { return builder_.shapes.of(value).isUniform(); }

  Value* emitBase() {
    if (isLimitTest(original_)) return widenLimitTest(builder_, original_, mask_);
    const StringRef callee = compiler::calleeName(original_);
    if (callee == primitive::kLane) return builder_.getInt32(0);
    if (callee == primitive::kLaneBarrier) return nullptr;  // The lanes are in step already.
    if (callee == primitive::kBallot) {
      Value* votes = builder_.CreateAnd(mask_.lanes, builder_.CreateFreeze(builder_.vector(operand(0))));
      return builder_.CreateZExtOrTrunc(builder_.bitsOf(votes), original_.getType());
    }
    if (callee == primitive::kSum || callee == primitive::kGreatest) {
      Value* all = builder_.vector(operand(0));
      Value* active = builder_.CreateSelect(mask_.lanes, all, Constant::getNullValue(all->getType()));
      return callee == primitive::kSum ? builder_.CreateAddReduce(active) : builder_.CreateIntMaxReduce(active);
    }
    if (callee == primitive::kShuffle) {
      if (isUniform(operand(0))) return builder_.base(operand(0));
      return builder_.CreateExtractElement(builder_.vector(operand(0)),
                                           builder_.CreateAnd(builder_.base(operand(1)), builder_.options.width - 1));
    }
    if (auto* load = dyn_cast<LoadInst>(&original_);
        load && load->isSimple() && load->getType()->isVectorTy() && load->getType()->getScalarSizeInBits() % 32 == 0) {
      return loadByElement(*load);
    }

    const bool isSharedByAll = all_of(original_.operands(), [&](const Value* value) { return isUniform(value); });
    // The first lane may be idle, and then nothing that LLVM proved about its operands holds.
    if (!isSharedByAll && original_.getOpcode() == Instruction::Or) {
      return builder_.CreateAdd(builder_.base(operand(0)), builder_.base(operand(1)));
    }
    Instruction* copy = original_.clone();
    for (Use& use : copy->operands()) use = builder_.base(use);
    if (!isSharedByAll && !mask_.firstIsActive) copy->dropPoisonGeneratingFlags();
    return builder_.Insert(copy);
  }

  /// Each element will be broadcast, which is free straight from memory.
  Value* loadByElement(LoadInst& load) {
    auto* type = cast<FixedVectorType>(load.getType());
    Value* whole = PoisonValue::get(type);
    for (unsigned index = 0; index < type->getNumElements(); ++index) {
      Value* address = builder_.CreateConstGEP1_64(type->getElementType(), builder_.base(operand(0)), index);
      LoadInst* element = builder_.CreateAlignedLoad(type->getElementType(), address, Align(1));
      element->copyMetadata(load,
                            {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_invariant_load});
      whole = builder_.CreateInsertElement(whole, element, index);
    }
    return whole;
  }

  Parts emitParts() {
    if (isa<LoadInst, StoreInst>(original_)) return widenAccess(builder_, original_, mask_);
    if (auto* update = dyn_cast<AtomicRMWInst>(&original_)) return widenAtomic(builder_, *update, mask_);
    if (auto* call = dyn_cast<CallInst>(&original_)) return widenCall(*call);
    if (isa<BitCastInst>(original_)) return widenBitCast();
    if (Value* narrow = computeNarrowly()) return {narrow};
    if (auto* extract = dyn_cast<ExtractValueInst>(&original_)) {
      const Parts whole = builder_.parts(operand(0));
      return Parts(
          ArrayRef(whole).slice(firstPart(extract->getIndices()), WideBuilder::scalarsOf(extract->getType()).size()));
    }
    if (auto* insert = dyn_cast<InsertValueInst>(&original_)) {
      Parts whole = builder_.parts(operand(0));
      copy(builder_.parts(operand(1)), whole.begin() + firstPart(insert->getIndices()));
      return whole;
    }
    if (isa<ExtractElementInst>(original_)) {
      const Parts whole = builder_.parts(operand(0));
      Value* chosen = whole[0];
      for (unsigned index = 1; index < whole.size(); ++index)
        chosen = pickIfIndex(operand(1), index, whole[index], chosen);
      return {chosen};
    }
    if (isa<InsertElementInst>(original_)) {
      Parts whole = builder_.parts(operand(0));
      Value* inserted = builder_.vector(operand(1));
      for (unsigned index = 0; index < whole.size(); ++index)
        whole[index] = pickIfIndex(operand(2), index, inserted, whole[index]);
      return whole;
    }
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&original_)) {
      Parts both = builder_.parts(operand(0));
      append_range(both, builder_.parts(operand(1)));
      return Parts(map_range(shuffle->getShuffleMask(), [&](int index) { return both[std::max(index, 0)]; }));
    }
    if (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(original_)) {
      return widenEachPart(original_.operands(),
                           [&](ArrayRef<Value*> operands, Type* type) { return widenOperation(operands, type); });
    }
    return builder_.replicate(original_, mask_);
  }

  /// Ids are 64-bit values that nearly always fit in 32, and that halves the cost of comparing and converting them.
  Value* computeNarrowly() {
    const auto fits = [&](const Value* value) {
      return value->getType()->isIntegerTy(64) &&
             computeKnownBits(value, original_.getDataLayout()).countMaxActiveBits() < 32;
    };
    if (!isa<ICmpInst, SIToFPInst, UIToFPInst>(original_) || !all_of(original_.operands(), fits)) return nullptr;
    if (const auto* comparison = dyn_cast<ICmpInst>(&original_)) {
      return builder_.CreateICmp(comparison->getPredicate(), builder_.low(operand(0)), builder_.low(operand(1)));
    }
    return builder_.CreateSIToFP(builder_.low(operand(0)), builder_.wide(original_.getType()));
  }

  size_t firstPart(ArrayRef<unsigned> indices) {
    size_t position = 0;
    Type* type = operand(0)->getType();
    for (const unsigned index : indices) {
      for (unsigned earlier = 0; earlier < index; ++earlier) {
        position += WideBuilder::scalarsOf(ExtractValueInst::getIndexedType(type, earlier)).size();
      }
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return position;
  }

  Value* pickIfIndex(Value* index, unsigned wanted, Value* yes, Value* no) {
    if (const auto* known = dyn_cast<ConstantInt>(index)) return known->equalsInt(wanted) ? yes : no;
    Value* indices = builder_.vector(index);
    return builder_.CreateSelect(builder_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted)), yes, no);
  }

  /// Whether operand `index` is best, or must be, left as a scalar.
  bool staysScalar(unsigned index) {
    if (const auto* call = dyn_cast<IntrinsicInst>(&original_)) {
      return isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr);
    }
    const bool mayBeScalar = isa<GetElementPtrInst>(original_) || (isa<SelectInst>(original_) && index == 0);
    return mayBeScalar && isUniform(operand(index)) && !operand(index)->getType()->isVectorTy();
  }

  Parts widenEachPart(User::op_range operands, function_ref<Value*(ArrayRef<Value*>, Type*)> emit) {
    SmallVector<Parts> inputs;
    for (const Use& use : operands)
      inputs.push_back(staysScalar(use.getOperandNo()) ? Parts{builder_.base(use)} : builder_.parts(use));
    Parts results;
    for (Type* scalar : WideBuilder::scalarsOf(original_.getType())) {
      SmallVector<Value*> part;
      for (const Parts& input : inputs) part.push_back(input[input.size() == 1 ? 0 : results.size()]);
      results.push_back(emit(part, builder_.wide(scalar)));
    }
    return results;
  }

  Value* widenOperation(ArrayRef<Value*> operands, Type* type) {
    if (original_.isIntDivRem())
      return widenDivision(builder_, cast<BinaryOperator>(original_), operands[0], operands[1], mask_);
    Instruction* copy = original_.clone();
    for (const auto [use, value] : zip(copy->operands(), operands)) use = value;
    copy->dropPoisonGeneratingFlags();
    copy->dropUnknownNonDebugMetadata();
    if (isa<FPMathOperator>(original_)) copy->copyFastMathFlags(&original_);
    copy->mutateType(type);
    return builder_.Insert(copy);
  }

  /// Cuts both sides into pieces of a size that they share.
  Parts widenBitCast() {
    const unsigned fromBits = operand(0)->getType()->getScalarSizeInBits();
    const unsigned toBits = original_.getType()->getScalarSizeInBits();
    const unsigned pieceBits = std::gcd(fromBits, toBits);
    if (pieceBits == 0) return builder_.parts(operand(0));
    const auto integers = [&](unsigned bits) { return builder_.wide(builder_.getIntNTy(bits)); };
    Parts pieces;
    for (Value* part : builder_.parts(operand(0))) {
      // An undefined element must not poison the integer that it is packed into.
      Value* bits = builder_.CreateBitCast(toBits > fromBits ? builder_.CreateFreeze(part) : part, integers(fromBits));
      for (unsigned shift = 0; shift < fromBits; shift += pieceBits) {
        pieces.push_back(
            builder_.CreateTrunc(shift == 0 ? bits : builder_.CreateLShr(bits, shift), integers(pieceBits)));
      }
    }
    Parts results;
    for (const auto* piece = pieces.begin(); piece != pieces.end();) {
      Value* bits = builder_.CreateZExt(*piece++, integers(toBits));
      for (unsigned shift = pieceBits; shift < toBits; shift += pieceBits) {
        bits = builder_.CreateOr(bits, builder_.CreateShl(builder_.CreateZExt(*piece++, integers(toBits)), shift));
      }
      results.push_back(builder_.CreateBitCast(bits, builder_.wide(original_.getType()->getScalarType())));
    }
    return results;
  }

  Parts widenCall(CallInst& call) {
    if (compiler::calleeName(call) == primitive::kShuffle) {
      Value* values = builder_.vector(operand(0));
      Value* sources = builder_.CreateAnd(builder_.vector(operand(1)), builder_.options.width - 1);
      Value* result = PoisonValue::get(values->getType());
      for (unsigned lane = 0; lane < builder_.options.width; ++lane) {
        result = builder_.CreateInsertElement(
            result, builder_.CreateExtractElement(values, builder_.CreateExtractElement(sources, lane)), lane);
      }
      return {result};
    }
    const Intrinsic::ID id = call.getIntrinsicID();
    if (id == Intrinsic::vector_reduce_and || id == Intrinsic::vector_reduce_or || id == Intrinsic::vector_reduce_add) {
      const Parts whole = builder_.parts(operand(0));
      const auto opcode = static_cast<Instruction::BinaryOps>(getArithmeticReductionInstruction(id));
      Value* result = whole[0];
      for (Value* part : drop_begin(whole)) result = builder_.CreateBinOp(opcode, result, part);
      return {result};
    }
    const bool scalarsAreUniform =
        all_of(call.args(), [&](const Use& use) { return !staysScalar(use.getOperandNo()) || isUniform(use); });
    if (!isTriviallyVectorizable(id) || !scalarsAreUniform) return builder_.replicate(call, mask_);
    if (call.getType()->isStructTy()) {
      Type* type = StructType::get(builder_.getContext(),
                                   SmallVector<Type*>(map_range(call.getType()->subtypes(), [&](Type* member) -> Type* {
                                     return builder_.wide(member->getScalarType());
                                   })));
      if (call.getArgOperand(0)->getType()->isVectorTy()) return builder_.replicate(call, mask_);
      Value* pair = builder_.CreateIntrinsic(
          type, id, SmallVector<Value*>(map_range(call.args(), [&](Value* value) { return builder_.vector(value); })));
      return {builder_.CreateExtractValue(pair, 0), builder_.CreateExtractValue(pair, 1)};
    }
    return widenEachPart(call.args(), [&](ArrayRef<Value*> arguments, Type* type) {
      return builder_.CreateIntrinsic(type, id, arguments, isa<FPMathOperator>(call) ? FMFSource(&call) : FMFSource());
    });
  }

  /// The same computation in 32 bits, where it has one.
  Value* emitLow() {
    using namespace PatternMatch;
    const bool isPointer = builder_.root(&original_) != nullptr;
    if (!isPointer && !(builder_.options.narrowOffsets && original_.getType()->isIntegerTy(64))) return nullptr;
    Type* type = builder_.wide(builder_.getInt32Ty());
    const APInt* amount = nullptr;
    switch (original_.getOpcode()) {
      case Instruction::SExt: return builder_.CreateSExtOrTrunc(builder_.vector(operand(0)), type);
      case Instruction::ZExt: return builder_.CreateZExtOrTrunc(builder_.vector(operand(0)), type);
      case Instruction::Shl:
        if (!match(operand(1), m_APInt(amount)) || amount->uge(32)) return nullptr;
        [[fallthrough]];
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor:
        return builder_.CreateBinOp(cast<BinaryOperator>(original_).getOpcode(), builder_.low(operand(0)),
                                    builder_.low(operand(1)));
      case Instruction::AddrSpaceCast: return builder_.low(operand(0));
      case Instruction::GetElementPtr: return lowAddress(cast<GEPOperator>(original_));
      default: return nullptr;
    }
  }

  Value* lowAddress(GEPOperator& address) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    if (!address.collectOffset(original_.getDataLayout(), 64, terms, constant)) return nullptr;
    const auto lanesOf = [&](const APInt& number) { return builder_.splat(builder_.getInt(number.trunc(32))); };
    Value* offset = builder_.CreateAdd(builder_.low(address.getPointerOperand()), lanesOf(constant));
    for (const auto& [index, scale] : terms)
      offset = builder_.CreateAdd(offset, builder_.CreateMul(builder_.low(index), lanesOf(scale)));
    return offset;
  }

  WideBuilder& builder_;
  Instruction& original_;
  const Mask& mask_;
};

}  // namespace

Wide widenInstruction(WideBuilder& builder, Instruction& instruction, const Mask& mask) {
  return InstructionWidener(builder, instruction, mask).widen();
}

}  // namespace cruller::backend::cpu
