#include "backend/cpu/passes/shapes.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/limit_tests.hpp"
#include "backend/cpu/passes/primitives.hpp"

namespace cruller::backend::cpu {

using namespace llvm;
using Kind = Shape::Kind;

namespace {

constexpr Shape kUniform{Kind::Strided, 0};
constexpr Shape kVarying{Kind::Varying, 0};

Shape make(Kind kind, uint64_t stride) {
  return kind == Kind::Varying ? kVarying : Shape{kind, static_cast<int64_t>(stride)};
}
Shape atBest(Kind kind, Shape shape) { return make(std::max(kind, shape.kind), shape.stride); }
Shape scaled(Shape shape, uint64_t factor) { return make(shape.kind, shape.stride * factor); }
Shape sum(Shape a, Shape b) { return make(std::max(a.kind, b.kind), static_cast<uint64_t>(a.stride) + b.stride); }

/// One of two values, the same for every lane.
Shape either(Shape a, Shape b) {
  if (a.kind == Kind::Unknown || b.kind == Kind::Unknown) return a.kind == Kind::Unknown ? b : a;
  if (a.stride == b.stride) return atBest(a.kind, b);
  return a.stride == 0 || b.stride == 0 ? atBest(Kind::Likely, sum(a, b)) : kVarying;
}

/// One of two values, chosen by each lane. Clamping and wrapping an index look like this.
Shape mixed(Shape a, Shape b) {
  const Shape shape = atBest(Kind::Likely, either(a, b));
  return shape.stride == 0 ? kVarying : shape;
}

Shape extended(Shape shape, unsigned fromBits) { return atBest(fromBits >= 32 ? Kind::Wrapping : Kind::Likely, shape); }

}  // namespace

Value* onlyDefinedValue(const PHINode& phi) {
  Value* only = nullptr;
  for (Value* value : phi.incoming_values()) {
    if (isa<UndefValue>(value) || value == only) continue;
    if (only != nullptr) return nullptr;
    only = value;
  }
  return only != nullptr ? only : phi.getIncomingValue(0);
}

Shapes::Shapes(const ControlTree& tree, unsigned axis) : tree_(tree), axis_(axis) {
  // Shapes start out optimistic and only get worse, so this ends.
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : tree.blocks()) {
      for (const Instruction& instruction : *block) {
        Shape shape = derive(instruction);
        Type* type = instruction.getType();
        const bool isInteger =
            type->isIntegerTy() && type->getIntegerBitWidth() >= 8 && type->getIntegerBitWidth() <= 64;
        if (isInteger) shape.stride = SignExtend64(shape.stride, type->getIntegerBitWidth());
        if (!isInteger && !type->isPointerTy() && !shape.isUniform()) {
          shape = type->isFloatingPointTy() ? atBest(Kind::Likely, shape) : kVarying;
        }
        Shape& known = shapes_[&instruction];
        shape = either(known, shape);
        changed |= shape != known;
        known = shape;
      }
    }
  }
}

Shape Shapes::of(const Value* value) const { return isa<Instruction>(value) ? shapes_.lookup(value) : kUniform; }

bool Shapes::diverges(const Step& step) const {
  return any_of(step.conditions, [&](const Value* condition) { return of(condition).kind > Kind::Strided; });
}

Shape Shapes::derive(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return derivePhi(*phi);
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return deriveCall(*call);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return kVarying;
  // Arrays are still on the stack only while the width is being chosen. This is how most of them end up.
  if (isa<AllocaInst>(instruction)) return {Kind::Strided, sizeof(float)};
  if (all_of(instruction.operands(), [&](const Value* operand) { return of(operand).isUniform(); })) return kUniform;
  if (instruction.getType()->isVectorTy()) return kVarying;
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction)) return deriveBinary(*operation);
  if (const auto* cast = dyn_cast<CastInst>(&instruction)) return deriveCast(*cast);
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return deriveAddress(*address);
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) {
    return (of(select->getCondition()).isUniform() ? either : mixed)(of(select->getTrueValue()),
                                                                     of(select->getFalseValue()));
  }
  return isa<FreezeInst>(instruction) ? of(instruction.getOperand(0)) : kVarying;
}

Shape Shapes::derivePhi(const PHINode& phi) const {
  Shape shape;
  for (const Value* value : phi.incoming_values()) {
    if (!isa<UndefValue>(value)) shape = either(shape, of(value));
  }
  if (shape.kind == Kind::Unknown) shape = kUniform;
  const Step* controller = tree_.controllerOf(phi.getParent());
  if (controller == nullptr || !diverges(*controller)) return shape;
  // Lanes leave a loop in different iterations, each with the value of its own.
  if (controller->kind == Step::Kind::Loop) return kVarying;
  return onlyDefinedValue(phi) != nullptr ? shape : mixed(shape, shape);
}

Shape Shapes::deriveCall(const CallInst& call) const {
  const StringRef name = compiler::calleeName(call);
  if (isLimitTest(call)) return kUniform;
  if (name == primitive::kLocalId[axis_] || name == primitive::kGlobalId[axis_] || name == primitive::kLane) {
    return {Kind::Strided, 1};
  }
  if (name == primitive::kBallot || name == primitive::kSum || name == primitive::kGreatest) return kUniform;
  if (name == primitive::kShuffle) {
    return of(call.getArgOperand(0)).isUniform() || of(call.getArgOperand(1)).isUniform() ? kUniform : kVarying;
  }
  if (all_of(call.args(), [&](const Value* argument) { return of(argument).isUniform(); })) return kUniform;
  switch (call.getIntrinsicID()) {
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umin:
    case Intrinsic::umax: return atBest(Kind::Likely, either(of(call.getArgOperand(0)), of(call.getArgOperand(1))));
    case Intrinsic::abs:
    case Intrinsic::floor: return atBest(Kind::Likely, of(call.getArgOperand(0)));
    default: return kVarying;
  }
}

Shape Shapes::deriveBinary(const BinaryOperator& operation) const {
  using namespace PatternMatch;
  const Shape left = of(operation.getOperand(0));
  const Shape right = of(operation.getOperand(1));
  const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  const bool isConstant = constant != nullptr && constant->getBitWidth() <= 64;
  const int64_t number = isConstant ? constant->getSExtValue() : 0;
  const bool isShiftAmount = isConstant && number >= 0 && number < 63;
  // Whatever is done to values that are mostly the same in all lanes, the result mostly is too.
  const Shape otherwise = left.stride == 0 && right.stride == 0 ? atBest(Kind::Likely, sum(left, right)) : kVarying;

  switch (operation.getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd: return sum(left, right);
    case Instruction::Sub:
    case Instruction::FSub: return sum(left, scaled(right, -1));
    case Instruction::Or: return cast<PossiblyDisjointInst>(operation).isDisjoint() ? sum(left, right) : otherwise;
    case Instruction::Xor: return number == -1 ? scaled(left, -1) : otherwise;
    case Instruction::Mul: return isConstant ? scaled(left, number) : otherwise;
    case Instruction::Shl: return isShiftAmount ? scaled(left, uint64_t{1} << number) : otherwise;
    case Instruction::And:
      if (isConstant && left.stride != 0 && left.kind <= Kind::Likely) {
        const uint64_t laneBits = NextPowerOf2(std::abs(left.stride % (1 << 20)) * 15) - 1;
        const uint64_t movingBits = laneBits & -(left.stride & -left.stride);
        if (static_cast<uint32_t>(number) == UINT32_MAX) return extended(left, 32);
        if ((number & movingBits) == movingBits) return atBest(Kind::Likely, left);
        return (number & movingBits) == 0 ? Shape{Kind::Likely, 0} : kVarying;
      }
      return right.isUniform() || left.isUniform() ? atBest(Kind::Likely, sum(left, right)) : otherwise;
    case Instruction::AShr:
    case Instruction::LShr: {
      if (!isShiftAmount || left.kind == Kind::Varying) return otherwise;
      // LLVM's spelling of sext(trunc(x)), perhaps scaled.
      const Value* source = nullptr;
      if (operation.getType()->isIntegerTy(64) && number <= 32 &&
          match(operation.getOperand(0), m_Shl(m_Value(source), m_SpecificInt(32)))) {
        return scaled(extended(of(source), 32), uint64_t{1} << (32 - number));
      }
      if (left.stride % (int64_t{1} << number) == 0) return {Kind::Likely, left.stride >> number};
      return left.stride == 1 && number >= 4 ? Shape{Kind::Likely, 0} : kVarying;
    }
    // Splitting a linear index into a row and a column.
    case Instruction::URem:
    case Instruction::SRem:
      return right.isUniform() && (!isConstant || number >= 16) ? atBest(Kind::Likely, left) : otherwise;
    case Instruction::UDiv:
    case Instruction::SDiv:
      return right.isUniform() && (!isConstant || number >= 16) ? atBest(Kind::Likely, scaled(left, 0)) : otherwise;
    default: return otherwise;
  }
}

Shape Shapes::deriveCast(const CastInst& cast) const {
  const Shape source = of(cast.getOperand(0));
  const DataLayout& layout = cast.getDataLayout();
  const uint64_t fromBits = layout.getTypeSizeInBits(cast.getSrcTy());
  const uint64_t toBits = layout.getTypeSizeInBits(cast.getDestTy());
  switch (cast.getOpcode()) {
    case Instruction::BitCast: return kVarying;
    case Instruction::Trunc:
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast:
      if (toBits > fromBits) return extended(source, fromBits);
      return source.kind == Kind::Wrapping && toBits <= 32 ? make(Kind::Strided, source.stride) : source;
    default: return atBest(Kind::Likely, source);
  }
}

Shape Shapes::deriveAddress(const GetElementPtrInst& address) const {
  Shape shape = of(address.getPointerOperand());
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    const Shape step = of(index.getOperand());
    if (step.isUniform()) continue;
    const unsigned bits = index.getOperand()->getType()->getIntegerBitWidth();
    shape = sum(shape, scaled(bits < 64 ? extended(step, bits) : step,
                              index.getSequentialElementStride(address.getDataLayout())));
  }
  return shape;
}

}  // namespace cruller::backend::cpu
