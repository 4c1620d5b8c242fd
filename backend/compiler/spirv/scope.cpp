#include "backend/compiler/spirv/scope.hpp"

#include <spirv-tools/libspirv.h>

#include "backend/abi.h"
#include "backend/compiler/ir_tools.hpp"
#include "support/text.hpp"

namespace cruller::compiler::spirv {

using namespace llvm;

namespace {

// The operands of OpTypeImage, after its sampled type.
enum ImageOperand : uint8_t { kDimension, kDepth, kArrayed, kImageOperands = 7 };

std::string spellImage(const TargetExtType& image) {
  const unsigned dimension = image.getIntParameter(kDimension);
  const std::string shape = dimension == spv::DimBuffer ? "1d_buffer" : format("{}d", dimension + 1);
  return format("ocl_image{}{}{}_{}", shape, image.getIntParameter(kArrayed) != 0 ? "_array" : "",
                image.getIntParameter(kDepth) == 1 ? "_depth" : "", image.getIntParameter(kImageOperands - 1));
}

}  // namespace

unsigned addressSpaceOf(uint32_t storageClass) {
  switch (storageClass) {
    case spv::StorageClassCrossWorkgroup: return neutral_space::kGlobal;
    case spv::StorageClassUniformConstant: return neutral_space::kConstant;
    case spv::StorageClassWorkgroup: return neutral_space::kLocal;
    case spv::StorageClassGeneric: return neutral_space::kGeneric;
    default: return neutral_space::kPrivate;
  }
}

Scope::Scope(llvm::Module& destination, std::span<const Instruction> source)
    : IRBuilder<>(destination.getContext()), module(destination) {
  for (const Instruction& each : source) {
    if (each.result != 0) definitions_[each.result] = &each;
    if (each.opcode == spv::OpName) names_[each[0]] = each.text(1);
    if (each.opcode == spv::OpDecorate || each.opcode == spv::OpDecorateId) decorations_[each[0]].push_back(&each);
    for (const Id member : each.opcode == spv::OpGroupDecorate ? each.from(1) : each.from(SIZE_MAX)) {
      const SmallVector<const Instruction*, 1> shared = decorations_.lookup(each[0]);
      append_range(decorations_[member], shared);
    }
  }
}

void Scope::unsupported(const Instruction& instruction) {
  throw CompileError(format("this use of Op{} is not supported", spvOpcodeString(instruction.opcode)));
}

const Instruction& Scope::definition(Id id) const {
  const Instruction* found = definitions_.lookup(id);
  if (found == nullptr) throw CompileError(format("id {} is never defined", id));
  return *found;
}

Type* Scope::type(Id id) {
  if (Type* known = types_.lookup(id)) return known;
  Type* translated = translateType(definition(id));
  return types_[id] = translated;
}

Type* Scope::translateType(const Instruction& each) {
  const auto member = [&](Id id) {
    if (!type(id)->isSized()) unsupported(each);
    return type(id);
  };
  switch (each.opcode) {
    case spv::OpTypeVoid: return getVoidTy();
    case spv::OpTypeBool: return getInt1Ty();
    case spv::OpTypeInt: return getIntNTy(each[0]);
    case spv::OpTypeFloat: return each[0] == 16 ? getHalfTy() : each[0] == 32 ? getFloatTy() : getDoubleTy();
    case spv::OpTypeVector: return FixedVectorType::get(type(each[0]), each[1]);
    case spv::OpTypeArray: return ArrayType::get(member(each[0]), number(each[1]));
    case spv::OpTypeStruct:
      return StructType::get(getContext(), SmallVector<Type*>(map_range(each.words, member)),
                             decoration(each.result, spv::DecorationCPacked).has_value());
    case spv::OpTypeOpaque: return StructType::create(getContext());
    case spv::OpTypePointer: return getPtrTy(addressSpaceOf(each[0]));
    case spv::OpTypeFunction:
      return FunctionType::get(type(each[0]), SmallVector<Type*>(map_range(each.from(1), member)), false);
    case spv::OpTypeEvent: return TargetExtType::get(getContext(), "spirv.Event");
    case spv::OpTypeSampler: return TargetExtType::get(getContext(), "spirv.Sampler");
    case spv::OpTypeSampledImage:
      return StructType::get(type(each[0]), TargetExtType::get(getContext(), "spirv.Sampler"));
    case spv::OpTypeImage: {
      SmallVector<unsigned> operands(each.from(1).begin(), each.from(1).end());
      operands.resize(kImageOperands, spv::AccessQualifierReadOnly);
      return TargetExtType::get(getContext(), "spirv.Image", getVoidTy(), operands);
    }
    default: unsupported(each);
  }
}

Value* Scope::value(Id id) {
  const Instruction& defined = definition(id);
  if (defined.opcode == spv::OpConstantSampler && GetInsertBlock() != nullptr) {
    const uint32_t bits = (defined[0] << abi::kSamplerAddressShift) | (defined[1] != 0 ? abi::kSamplerNormalized : 0) |
                          (defined[2] == spv::SamplerFilterModeLinear ? abi::kSamplerLinear : abi::kSamplerNearest);
    return CreateCall(module.getOrInsertFunction("__translate_sampler_initializer", type(defined.type), getInt32Ty()),
                      getInt32(bits));
  }
  Value* found = values_.lookup(id);
  if (found == nullptr) throw CompileError(format("id {} is used before it has a value", id));
  return found;
}

SmallVector<Value*> Scope::values(std::span<const uint32_t> ids) {
  return SmallVector<Value*>(map_range(ids, [&](Id id) { return value(id); }));
}

Constant* Scope::constant(Id id) {
  auto* found = dyn_cast<Constant>(value(id));
  if (found == nullptr) throw CompileError(format("id {} has to be a constant", id));
  return found;
}

uint64_t Scope::number(Id id) {
  const auto* found = dyn_cast<ConstantInt>(constant(id));
  if (found == nullptr) throw CompileError(format("id {} has to be an integer", id));
  return found->getZExtValue();
}

Id Scope::pointeeId(Id id) const {
  const Instruction& pointer = definition(id).type != 0 ? definition(definition(id).type) : definition(id);
  if (pointer.opcode != spv::OpTypePointer) throw CompileError(format("id {} has to be a pointer", id));
  return pointer[1];
}

SmallVector<const Instruction*, 1> Scope::decorations(Id id, spv::Decoration kind) const {
  SmallVector<const Instruction*, 1> found = decorations_.lookup(id);
  erase_if(found, [&](const Instruction* each) { return (*each)[1] != kind; });
  return found;
}

std::optional<uint32_t> Scope::decoration(Id id, spv::Decoration kind) const {
  const SmallVector<const Instruction*, 1> found = decorations(id, kind);
  if (found.empty()) return std::nullopt;
  return found[0]->words.size() > 2 ? (*found[0])[2] : 0;
}

std::string Scope::spell(Type* type, bool isSigned) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return format("{} vector[{}]", spell(vector->getElementType(), isSigned), vector->getNumElements());
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
    return opaque->getName() == "spirv.Image"   ? spellImage(*opaque)
           : opaque->getName() == "spirv.Event" ? "ocl_event"
                                                : "ocl_sampler";
  }
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "half" : type->isFloatTy() ? "float" : "double";
  if (!type->isIntegerTy()) return "void";
  const unsigned bits = type->getIntegerBitWidth();
  return format("{}{}", isSigned ? "" : "u", bits <= 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

Scope::Operand Scope::operand(Id id, bool isSigned) {
  Value* given = value(id);
  if (!given->getType()->isPointerTy()) return operand(given, isSigned);
  return {given, format("{} AS{}*", spell(pointee(id), isSigned), given->getType()->getPointerAddressSpace())};
}

CallInst* Scope::call(const std::string& name, Type* result, ArrayRef<Operand> operands) {
  const SmallVector<Value*> arguments(map_range(operands, std::mem_fn(&Operand::value)));
  const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
  const std::string symbol =
      format("{}({})", name, cruller::join(map_range(operands, std::mem_fn(&Operand::spelling)), ", "));
  return CreateCall(module.getOrInsertFunction(symbol, FunctionType::get(result, types, false)), arguments);
}

}  // namespace cruller::compiler::spirv
