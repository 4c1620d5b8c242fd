#include "backend/compiler/spirv/operations.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace cruller::compiler::spirv {

using namespace llvm;
using Opcode = llvm::Instruction;

namespace {

template <typename T>
using Table = std::initializer_list<std::pair<spv::Op, T>>;

template <typename T>
std::optional<T> lookUp(Table<T> table, spv::Op opcode) {
  const auto found = std::ranges::find(table, opcode, &std::pair<spv::Op, T>::first);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

const Table<Opcode::BinaryOps> kBinary{{spv::OpIAdd, Opcode::Add},
                                       {spv::OpISub, Opcode::Sub},
                                       {spv::OpIMul, Opcode::Mul},
                                       {spv::OpUDiv, Opcode::UDiv},
                                       {spv::OpSDiv, Opcode::SDiv},
                                       {spv::OpUMod, Opcode::URem},
                                       {spv::OpSRem, Opcode::SRem},
                                       {spv::OpFAdd, Opcode::FAdd},
                                       {spv::OpFSub, Opcode::FSub},
                                       {spv::OpFMul, Opcode::FMul},
                                       {spv::OpFDiv, Opcode::FDiv},
                                       {spv::OpBitwiseAnd, Opcode::And},
                                       {spv::OpBitwiseOr, Opcode::Or},
                                       {spv::OpBitwiseXor, Opcode::Xor},
                                       {spv::OpLogicalAnd, Opcode::And},
                                       {spv::OpLogicalOr, Opcode::Or},
                                       {spv::OpShiftLeftLogical, Opcode::Shl},
                                       {spv::OpShiftRightLogical, Opcode::LShr},
                                       {spv::OpShiftRightArithmetic, Opcode::AShr}};

const Table<CmpInst::Predicate> kComparisons{{spv::OpIEqual, CmpInst::ICMP_EQ},
                                             {spv::OpINotEqual, CmpInst::ICMP_NE},
                                             {spv::OpLogicalEqual, CmpInst::ICMP_EQ},
                                             {spv::OpLogicalNotEqual, CmpInst::ICMP_NE},
                                             {spv::OpPtrEqual, CmpInst::ICMP_EQ},
                                             {spv::OpPtrNotEqual, CmpInst::ICMP_NE},
                                             {spv::OpUGreaterThan, CmpInst::ICMP_UGT},
                                             {spv::OpSGreaterThan, CmpInst::ICMP_SGT},
                                             {spv::OpUGreaterThanEqual, CmpInst::ICMP_UGE},
                                             {spv::OpSGreaterThanEqual, CmpInst::ICMP_SGE},
                                             {spv::OpULessThan, CmpInst::ICMP_ULT},
                                             {spv::OpSLessThan, CmpInst::ICMP_SLT},
                                             {spv::OpULessThanEqual, CmpInst::ICMP_ULE},
                                             {spv::OpSLessThanEqual, CmpInst::ICMP_SLE},
                                             {spv::OpFOrdEqual, CmpInst::FCMP_OEQ},
                                             {spv::OpFUnordEqual, CmpInst::FCMP_UEQ},
                                             {spv::OpFOrdNotEqual, CmpInst::FCMP_ONE},
                                             {spv::OpFUnordNotEqual, CmpInst::FCMP_UNE},
                                             {spv::OpFOrdLessThan, CmpInst::FCMP_OLT},
                                             {spv::OpFUnordLessThan, CmpInst::FCMP_ULT},
                                             {spv::OpFOrdGreaterThan, CmpInst::FCMP_OGT},
                                             {spv::OpFUnordGreaterThan, CmpInst::FCMP_UGT},
                                             {spv::OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
                                             {spv::OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
                                             {spv::OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
                                             {spv::OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
                                             {spv::OpLessOrGreater, CmpInst::FCMP_ONE},
                                             {spv::OpOrdered, CmpInst::FCMP_ORD},
                                             {spv::OpUnordered, CmpInst::FCMP_UNO}};

const Table<FPClassTest> kClassTests{
    {spv::OpIsNan, fcNan}, {spv::OpIsInf, fcInf}, {spv::OpIsFinite, fcFinite}, {spv::OpIsNormal, fcNormal}};

struct Signs {
  bool from;
  bool to;
};
const Table<Signs> kConversions{{spv::OpConvertFToU, {true, false}},   {spv::OpConvertFToS, {true, true}},
                                {spv::OpConvertSToF, {true, true}},    {spv::OpConvertUToF, {false, true}},
                                {spv::OpUConvert, {false, false}},     {spv::OpSConvert, {true, true}},
                                {spv::OpFConvert, {true, true}},       {spv::OpSatConvertSToU, {true, false}},
                                {spv::OpSatConvertUToS, {false, true}}};

class Translator {
 public:
  Translator(Scope& scope, const Instruction& instruction) : scope_(scope), each_(instruction) {}

  std::optional<Value*> translate() {
    if (const auto opcode = lookUp(kBinary, each_.opcode)) return binary(*opcode);
    if (const auto predicate = lookUp(kComparisons, each_.opcode)) return scope_.CreateCmp(*predicate, at(0), at(1));
    if (const auto test = lookUp(kClassTests, each_.opcode)) return scope_.createIsFPClass(at(0), *test);
    if (const auto signs = lookUp(kConversions, each_.opcode)) return convert(*signs);
    if (const std::optional<Value*> result = arithmetic()) return result;
    if (const std::optional<Value*> result = composite()) return result;
    return memory();
  }

 private:
  Value* at(size_t index) { return scope_.value(each_[index]); }
  Type* resultType() { return scope_.type(each_.type); }
  bool has(spv::Decoration decoration) { return scope_.decoration(each_.result, decoration).has_value(); }

  Value* binary(Opcode::BinaryOps opcode) {
    Value* result = scope_.CreateBinOp(opcode, at(0),
                                       Opcode::isShift(opcode) ? scope_.CreateZExtOrTrunc(at(1), resultType()) : at(1));
    if (auto* made = dyn_cast<llvm::Instruction>(result); made != nullptr && isa<OverflowingBinaryOperator>(made)) {
      made->setHasNoSignedWrap(has(spv::DecorationNoSignedWrap));
      made->setHasNoUnsignedWrap(has(spv::DecorationNoUnsignedWrap));
    }
    return result;
  }

  Value* convert(Signs signs) {
    const std::optional<uint32_t> rounding = scope_.decoration(each_.result, spv::DecorationFPRoundingMode);
    const bool saturates = has(spv::DecorationSaturatedConversion) || each_.opcode == spv::OpSatConvertSToU ||
                           each_.opcode == spv::OpSatConvertUToS;
    if (!rounding && !saturates)
      return scope_.CreateCast(CastInst::getCastOpcode(at(0), signs.from, resultType(), signs.to), at(0), resultType());
    const std::string name = format("convert_{}{}{}", Scope::spell(resultType()->getScalarType(), signs.to),
                                    saturates ? "_sat" : "", rounding ? roundingSuffix(*rounding) : "");
    return scope_.call(name, resultType(), {scope_.operand(each_[0], signs.from)});
  }

  Value* pairOf(Value* first, Value* second) {
    return scope_.CreateInsertValue(scope_.CreateInsertValue(PoisonValue::get(resultType()), first, 0), second, 1);
  }

  /// A remainder with the sign of the divisor.
  Value* modulo(Value* rest, bool isFloat) {
    const auto isNegative = [&](Value* value) { return scope_.CreateIsNeg(asIntegers(value)); };
    Value* zero = Constant::getNullValue(resultType());
    Value* moves = scope_.CreateAnd(scope_.CreateCmp(isFloat ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE, rest, zero),
                                    scope_.CreateXor(isNegative(rest), isNegative(at(1))));
    Value* result =
        scope_.CreateSelect(moves, scope_.CreateBinOp(isFloat ? Opcode::FAdd : Opcode::Add, rest, at(1)), rest);
    return isFloat ? scope_.CreateCopySign(result, at(1)) : result;
  }

  Value* asIntegers(Value* value) {
    Type* type = value->getType();
    if (type->isPointerTy()) return scope_.CreatePtrToInt(value, scope_.getInt64Ty());
    return scope_.CreateBitCast(value, type->getWithNewType(scope_.getIntNTy(type->getScalarSizeInBits())));
  }

  Value* binaryBuiltin(const char* name, Type* type, bool isSigned = true) {
    return scope_.call(name, type, {scope_.operand(each_[0], isSigned), scope_.operand(each_[1], isSigned)});
  }

  std::optional<Value*> arithmetic() {
    switch (each_.opcode) {
      case spv::OpSNegate: return scope_.CreateNeg(at(0));
      case spv::OpFNegate: return scope_.CreateFNeg(at(0));
      case spv::OpNot:
      case spv::OpLogicalNot: return scope_.CreateNot(at(0));
      case spv::OpSMod: return modulo(scope_.CreateSRem(at(0), at(1)), false);
      case spv::OpFRem: return binaryBuiltin("fmod", resultType());
      case spv::OpFMod: return modulo(binaryBuiltin("fmod", resultType()), true);
      case spv::OpVectorTimesScalar:
        return scope_.CreateFMul(at(0),
                                 scope_.CreateVectorSplat(cast<VectorType>(resultType())->getElementCount(), at(1)));
      case spv::OpDot:
        return scope_.CreateFAddReduce(ConstantFP::getNegativeZero(resultType()), scope_.CreateFMul(at(0), at(1)));
      case spv::OpIAddCarry: {
        Value* sum = scope_.CreateAdd(at(0), at(1));
        return pairOf(sum, scope_.CreateZExt(scope_.CreateICmpULT(sum, at(0)), sum->getType()));
      }
      case spv::OpISubBorrow:
        return pairOf(scope_.CreateSub(at(0), at(1)),
                      scope_.CreateZExt(scope_.CreateICmpULT(at(0), at(1)), at(0)->getType()));
      case spv::OpUMulExtended:
      case spv::OpSMulExtended:
        return pairOf(scope_.CreateMul(at(0), at(1)),
                      binaryBuiltin("mul_hi", at(0)->getType(), each_.opcode == spv::OpSMulExtended));
      case spv::OpBitCount:
        return scope_.CreateZExtOrTrunc(scope_.CreateUnaryIntrinsic(Intrinsic::ctpop, at(0)), resultType());
      case spv::OpBitReverse: return scope_.CreateUnaryIntrinsic(Intrinsic::bitreverse, at(0));
      case spv::OpAny: return scope_.CreateOrReduce(at(0));
      case spv::OpAll: return scope_.CreateAndReduce(at(0));
      case spv::OpSignBitSet: return scope_.CreateIsNeg(asIntegers(at(0)));
      case spv::OpSelect: return scope_.CreateSelect(at(0), at(1), at(2));
      case spv::OpBitcast:
        if (!resultType()->isPointerTy()) return scope_.CreateBitCast(asIntegers(at(0)), resultType());
        return at(0)->getType() == resultType()
                   ? at(0)
                   : scope_.CreateIntToPtr(scope_.CreateBitCast(asIntegers(at(0)), scope_.getInt64Ty()), resultType());
      default: return std::nullopt;
    }
  }

  Value* extract(Value* whole, uint32_t index) {
    return whole->getType()->isVectorTy() ? scope_.CreateExtractElement(whole, index)
                                          : scope_.CreateExtractValue(whole, index);
  }

  Value* insert(Value* whole, Value* part, std::span<const uint32_t> path) {
    if (path.empty()) return part;
    part = insert(path.size() > 1 ? extract(whole, path[0]) : nullptr, part, path.subspan(1));
    return whole->getType()->isVectorTy() ? scope_.CreateInsertElement(whole, part, path[0])
                                          : scope_.CreateInsertValue(whole, part, path[0]);
  }

  /// The scalars of these scalars and vectors, in order.
  SmallVector<Value*> components(std::span<const uint32_t> ids) {
    SmallVector<Value*> all;
    for (Value* value : scope_.values(ids)) {
      const auto* vector = dyn_cast<FixedVectorType>(value->getType());
      for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index)
        all.push_back(vector ? extract(value, index) : value);
    }
    return all;
  }

  Value* construct(ArrayRef<Value*> parts) {
    Value* whole = UndefValue::get(resultType());
    for (uint32_t index = 0; index < parts.size(); ++index) {
      if (parts[index] != nullptr) whole = insert(whole, parts[index], {&index, 1});
    }
    return whole;
  }

  std::optional<Value*> composite() {
    switch (each_.opcode) {
      case spv::OpUndef: return UndefValue::get(resultType());
      case spv::OpCopyObject: return at(0);
      case spv::OpCopyLogical:
        if (at(0)->getType() != resultType()) Scope::unsupported(each_);
        return at(0);
      case spv::OpVectorExtractDynamic: return scope_.CreateExtractElement(at(0), at(1));
      case spv::OpVectorInsertDynamic: return scope_.CreateInsertElement(at(0), at(1), at(2));
      case spv::OpCompositeInsert: return insert(at(1), at(0), each_.from(2));
      case spv::OpSampledImage: return pairOf(at(0), at(1));
      case spv::OpImage: return extract(at(0), 0);
      case spv::OpCompositeConstruct:
        return construct(resultType()->isVectorTy() ? components(each_.words) : scope_.values(each_.words));
      case spv::OpCompositeExtract: {
        Value* part = at(0);
        for (const uint32_t index : each_.from(1)) part = extract(part, index);
        return part;
      }
      case spv::OpVectorShuffle: {
        const SmallVector<Value*> both = components(each_.from(0).first(2));
        return construct(SmallVector<Value*>(
            map_range(each_.from(2), [&](uint32_t index) { return index < both.size() ? both[index] : nullptr; })));
      }
      default: return std::nullopt;
    }
  }

  struct Access {
    MaybeAlign alignment;
    bool isVolatile = false;
  };
  Access accessAt(size_t index) {
    const uint32_t mask = index < each_.words.size() ? each_[index] : 0;
    const bool isAligned = (mask & spv::MemoryAccessAlignedMask) != 0 && isPowerOf2_32(each_[index + 1]);
    return {isAligned ? MaybeAlign(each_[index + 1]) : std::nullopt, (mask & spv::MemoryAccessVolatileMask) != 0};
  }

  Type* sizedPointee(size_t index) {
    Type* type = scope_.pointee(each_[index]);
    if (!type->isSized()) Scope::unsupported(each_);
    return type;
  }

  Value* chain(bool stepsOverBase, bool isInBounds) {
    SmallVector<Value*> indices = scope_.values(each_.from(1));
    if (!stepsOverBase) indices.insert(indices.begin(), scope_.getInt32(0));
    Type* type = sizedPointee(0);
    for (Value*& index : drop_begin(indices)) {
      if (type->isStructTy()) index = scope_.CreateZExtOrTrunc(index, scope_.getInt32Ty());
      type = GetElementPtrInst::getTypeAtIndex(type, index);
      if (type == nullptr) Scope::unsupported(each_);
    }
    return scope_.CreateGEP(sizedPointee(0), at(0), indices, "",
                            isInBounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none());
  }

  Value* copyMemory(Value* bytes, size_t accessIndex) {
    const bool isVolatile = accessAt(accessIndex).isVolatile;
    return scope_.CreateMemCpy(at(0), Align(1), at(1), Align(1), bytes, isVolatile);
  }

  std::optional<Value*> memory() {
    switch (each_.opcode) {
      case spv::OpLoad:
        return scope_.CreateAlignedLoad(sizedPointee(0), at(0), accessAt(1).alignment, accessAt(1).isVolatile);
      case spv::OpStore: return scope_.CreateAlignedStore(at(1), at(0), accessAt(2).alignment, accessAt(2).isVolatile);
      case spv::OpCopyMemory:
        return copyMemory(scope_.getInt64(scope_.module.getDataLayout().getTypeAllocSize(sizedPointee(0))), 2);
      case spv::OpCopyMemorySized: return copyMemory(scope_.CreateZExt(at(2), scope_.getInt64Ty()), 3);
      case spv::OpAccessChain: return chain(false, false);
      case spv::OpInBoundsAccessChain: return chain(false, true);
      case spv::OpPtrAccessChain: return chain(true, false);
      case spv::OpInBoundsPtrAccessChain: return chain(true, true);
      case spv::OpPtrDiff:
        return scope_.CreateSExtOrTrunc(scope_.CreatePtrDiff(sizedPointee(0), at(0), at(1)), resultType());
      case spv::OpSizeOf:
        return ConstantInt::get(resultType(), scope_.module.getDataLayout().getTypeAllocSize(sizedPointee(0)));
      case spv::OpConvertPtrToU: return scope_.CreatePtrToInt(at(0), resultType());
      case spv::OpConvertUToPtr: return scope_.CreateIntToPtr(at(0), resultType());
      case spv::OpPtrCastToGeneric:
      case spv::OpGenericCastToPtr: return scope_.CreateAddrSpaceCast(at(0), resultType());
      default: return std::nullopt;
    }
  }

  Scope& scope_;
  const Instruction& each_;
};

}  // namespace

const char* roundingSuffix(uint32_t mode) {
  static constexpr std::array kSuffixes{"_rte", "_rtz", "_rtp", "_rtn"};
  return kSuffixes[mode % kSuffixes.size()];
}

std::optional<Value*> translateOperation(Scope& scope, const Instruction& instruction) {
  return Translator(scope, instruction).translate();
}

}  // namespace cruller::compiler::spirv
