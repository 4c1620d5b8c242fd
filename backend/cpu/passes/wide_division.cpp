#include "backend/cpu/passes/wide_division.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

class DivisionWidener {
 public:
  DivisionWidener(WideBuilder& builder, BinaryOperator& division, Value* dividend, Value* divisor)
      : builder_(builder),
        division_(division),
        dividend_(dividend),
        divisor_(divisor),
        type_(dividend->getType()),
        isSigned_(is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())),
        wantsQuotient_(is_contained({Instruction::SDiv, Instruction::UDiv}, division.getOpcode())) {}

  Value* widen(const Mask& mask) {
    using namespace PatternMatch;
    const unsigned width = type_->getScalarSizeInBits();
    const bool isConstant = isa<Constant>(divisor_);
    // LLVM shifts, or multiplies by an inverse. But it has no vector instruction for the high half of a long product.
    const bool isLeftToLlvm = isConstant && (width != 64 || match(divisor_, m_Power2()));
    const unsigned bits = std::max(significantBits(0), significantBits(1));
    if (!isLeftToLlvm && bits <= 52) return fromQuotient(shortQuotient(bits));
    if (!isLeftToLlvm && width == 64 && builder_.options.convertsLongs) return fromQuotient(longQuotient());
    return builder_.CreateBinOp(
        division_.getOpcode(), dividend_,
        isConstant ? divisor_ : builder_.CreateSelect(mask.lanes, divisor_, ConstantInt::get(type_, 1)));
  }

 private:
  [[nodiscard]] unsigned significantBits(unsigned index) const {
    const Value* operand = division_.getOperand(index);
    const DataLayout& layout = division_.getDataLayout();
    return isSigned_ ? ComputeMaxSignificantBits(operand, layout)
                     : computeKnownBits(operand, layout).countMaxActiveBits();
  }

  Value* fromQuotient(Value* quotient) {
    return wantsQuotient_ ? quotient : builder_.CreateSub(dividend_, builder_.CreateMul(quotient, divisor_));
  }

  /// Rounding cannot take the quotient of such numbers across an integer.
  Value* shortQuotient(unsigned bits) {
    const bool fitsFloat = bits <= 16;
    Type* real = builder_.wide(fitsFloat ? builder_.getFloatTy() : builder_.getDoubleTy());
    const auto toReal = isSigned_ ? Instruction::SIToFP : Instruction::UIToFP;
    Value* above = builder_.CreateCast(toReal, dividend_, real);
    Value* below = builder_.CreateCast(toReal, divisor_, real);
    Value* ratio = nullptr;
    if (bits <= 40 && builder_.shapes.of(division_.getOperand(1)).isUniform()) {
      // A shared divisor seldom changes, so its inverse leaves the loops. That is made larger by more than two
      // roundings take away, and by too little to reach the next integer.
      Value* slightlyOverOne = ConstantFP::get(real, 1 + (fitsFloat ? 0x1p-20 : 0x1p-45));
      ratio = builder_.CreateFMul(above, builder_.CreateFDiv(slightlyOverOne, below));
    } else {
      ratio = builder_.CreateFDiv(above, below);
    }
    return builder_.CreateCast(isSigned_ ? Instruction::FPToSI : Instruction::FPToUI, ratio, type_);
  }

  Value* longQuotient() {
    if (!isSigned_) return unsignedLongQuotient(dividend_, divisor_);
    const auto magnitude = [&](Value* value) {
      return builder_.CreateBinaryIntrinsic(Intrinsic::abs, value, builder_.getFalse());
    };
    Value* quotient = unsignedLongQuotient(magnitude(dividend_), magnitude(divisor_));
    return builder_.CreateSelect(builder_.CreateIsNeg(builder_.CreateXor(dividend_, divisor_)),
                                 builder_.CreateNeg(quotient), quotient);
  }

  /// The inverse is made smaller by more than four roundings can add, so no estimate is too large. The first has 49
  /// good bits, and the second leaves less than two divisors.
  Value* unsignedLongQuotient(Value* dividend, Value* divisor) {
    Type* real = builder_.wide(builder_.getDoubleTy());
    Value* inverse = builder_.CreateFDiv(ConstantFP::get(real, 1 - 0x1p-50), builder_.CreateUIToFP(divisor, real));
    Value* quotient = Constant::getNullValue(type_);
    Value* rest = dividend;
    for (int step = 0; step < 2; ++step) {
      Value* estimate = builder_.CreateFPToUI(builder_.CreateFMul(builder_.CreateUIToFP(rest, real), inverse), type_);
      quotient = builder_.CreateAdd(quotient, estimate);
      rest = builder_.CreateSub(rest, builder_.CreateMul(estimate, divisor));
    }
    return builder_.CreateAdd(quotient, builder_.CreateZExt(builder_.CreateICmpUGE(rest, divisor), type_));
  }

  WideBuilder& builder_;
  BinaryOperator& division_;
  Value* dividend_;
  Value* divisor_;
  Type* type_;
  bool isSigned_;
  bool wantsQuotient_;
};

}  // namespace

Value* widenDivision(WideBuilder& builder, BinaryOperator& division, Value* dividend, Value* divisor,
                     const Mask& mask) {
  return DivisionWidener(builder, division, dividend, divisor).widen(mask);
}

}  // namespace cruller::backend::cpu
