#include "backend/cpu/passes/wide_atomics.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

/// What combines the lanes' operands, if each lane can still be told the value that it would have found.
Intrinsic::ID reductionFor(const AtomicRMWInst& update) {
  if (update.getOperation() == AtomicRMWInst::Add || update.getOperation() == AtomicRMWInst::Sub)
    return Intrinsic::vector_reduce_add;
  switch (update.use_empty() ? update.getOperation() : AtomicRMWInst::BAD_BINOP) {
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    default: return Intrinsic::not_intrinsic;
  }
}

Parts updateOnce(WideBuilder& builder, AtomicRMWInst& update, Value* address, const Mask& mask) {
  const Intrinsic::ID reduction = reductionFor(update);
  Value* operands = builder.vector(update.getValOperand());
  Value* zeros = Constant::getNullValue(operands->getType());
  Value* neutral = reduction == Intrinsic::vector_reduce_add
                       ? zeros
                       : builder.splat(builder.CreateExtractElement(operands, builder.firstActiveLane(mask)));
  operands = builder.CreateSelect(mask.lanes, operands, neutral);
  Instruction* once = update.clone();
  once->setOperand(0, address);
  once->setOperand(1, builder.CreateUnaryIntrinsic(reduction, operands));
  builder.Insert(once);
  if (update.use_empty()) return {};

  const unsigned width = builder.options.width;
  Value* sums = operands;
  for (unsigned distance = 1; distance < width; distance *= 2) {
    sums = builder.CreateAdd(
        sums, builder.CreateShuffleVector(zeros, sums, createSequentialMask(width - distance, width, 0)));
  }
  const auto opcode = update.getOperation() == AtomicRMWInst::Add ? Instruction::Add : Instruction::Sub;
  return {builder.CreateBinOp(opcode, builder.splat(once), builder.CreateSub(sums, operands))};
}

}  // namespace

Parts widenAtomic(WideBuilder& builder, AtomicRMWInst& update, const Mask& mask) {
  Value* pointer = update.getPointerOperand();
  const Shape shape = builder.shapes.of(pointer);
  if (reductionFor(update) == Intrinsic::not_intrinsic || shape.kind == Shape::Kind::Varying || shape.stride != 0)
    return builder.replicate(update, mask);
  if (shape.isUniform()) return updateOnce(builder, update, builder.base(pointer), mask);

  Value* addresses = builder.CreateFreeze(builder.vector(pointer));
  Value* first = builder.CreateExtractElement(addresses, builder.firstActiveLane(mask));
  Value* strays = builder.CreateAnd(builder.CreateICmpNE(addresses, builder.splat(first)), mask.lanes);
  return builder.choose(
      builder.CreateNot(builder.any(strays)), [&] { return updateOnce(builder, update, first, mask); },
      [&] { return builder.replicate(update, mask); });
}

}  // namespace cruller::backend::cpu
