#include "backend/cpu/passes/limit_tests.hpp"

#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/primitives.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

bool isLimitTest(const Value& value) { return compiler::calleeName(value).starts_with(compiler::primitive::kMayReach); }

Value* widenLimitTest(WideBuilder& builder, Instruction& test, const Mask& mask) {
  Value* value = test.getOperand(0);
  Value* limit = test.getOperand(1);
  const Shape shape = builder.shapes.of(value);
  // Lanes that had wrapped differently would be 4 GiB apart, and the widened access makes the same assumption.
  const bool isStrided =
      shape.kind == Shape::Kind::Strided || (shape.kind == Shape::Kind::Wrapping && builder.options.narrowOffsets);
  if (!isStrided || !builder.shapes.of(limit).isUniform() || !isInt<24>(shape.stride)) {
    Value* reaches = builder.CreateFreeze(builder.CreateICmpUGE(builder.vector(value), builder.vector(limit)));
    return builder.any(builder.CreateAnd(reaches, mask.lanes));
  }
  // Idle lanes count too, which is what "may" allows.
  const int64_t span = shape.stride * (builder.options.width - 1);
  const auto constant = [&](int64_t number) { return ConstantInt::getSigned(value->getType(), number); };
  Value* lowest = builder.CreateAdd(builder.CreateFreeze(builder.base(value)), constant(std::min<int64_t>(span, 0)));
  return builder.CreateICmpUGE(
      lowest, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.base(limit), constant(std::abs(span))));
}

void lowerLimitTests(Function& function) {
  for (CallInst* test : compiler::collect<CallInst>(function)) {
    if (isLimitTest(*test))
      compiler::replaceAndErase(*test, IRBuilder<>(test).CreateICmpUGE(test->getOperand(0), test->getOperand(1)));
  }
}

}  // namespace cruller::backend::cpu
