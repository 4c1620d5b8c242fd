#include "backend/compiler/importer.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace cruller::compiler {

using namespace llvm;

namespace {

Type* representOpaque(const TargetExtType& type) {
  LLVMContext& context = type.getContext();
  Type* i32 = Type::getInt32Ty(context);
  Type* i64 = Type::getInt64Ty(context);
  if (type.getName().ends_with("Image")) {
    return StructType::get(PointerType::get(context, space::kGlobal), i64, i64, i32, i32, i32, i32);
  }
  if (type.getName() == "spirv.Sampler") return StructType::get(context, ArrayRef(i32));
  return PointerType::get(context, space::kGeneric);
}

void keepOnlyAlignments(CallInst& call) {
  const AttributeList old = call.getAttributes();
  call.setAttributes({});
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    if (old.hasParamAttr(index, Attribute::Alignment))
      call.addParamAttr(index, old.getParamAttr(index, Attribute::Alignment));
  }
}

}  // namespace

Function& Importer::import(Function& source) { return *cast<Function>(import(static_cast<Constant&>(source))); }

Constant* Importer::import(Constant& source) {
  Constant* copy = map(source);
  while (!undefined_.empty()) {
    const auto [from, to] = undefined_.back();
    undefined_.pop_back();
    if (auto* function = dyn_cast<Function>(from)) {
      copyBody(*function, *cast<Function>(to));
    } else {
      cast<GlobalVariable>(to)->setInitializer(map(*cast<GlobalVariable>(from)->getInitializer()));
    }
  }
  return copy;
}

GlobalVariable* Importer::copyOf(const GlobalVariable& source) const {
  return dyn_cast_or_null<GlobalVariable>(values_.lookup(&source));
}

Constant* Importer::map(const Constant& source) { return MapValue(&source, values_, RF_None, this, this); }

unsigned Importer::mergedSpace(unsigned addressSpace) const {
  if (addressSpace == neutral_space::kConstant) return space::kGlobal;
  return addressSpace == neutral_space::kGeneric ? space4_ : addressSpace;
}

Type* Importer::remapType(Type* type) {
  if (Type* known = types_.lookup(type)) return known;
  Type* translated = translate(type);
  return types_[type] = translated;
}

Type* Importer::translate(Type* type) {
  if (type->isPointerTy()) return PointerType::get(type->getContext(), mergedSpace(type->getPointerAddressSpace()));
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) return representOpaque(*opaque);

  SmallVector<Type*> parts;
  for (Type* part : type->subtypes()) parts.push_back(remapType(part));
  if (equal(parts, type->subtypes())) return type;
  if (const auto* function = dyn_cast<FunctionType>(type)) {
    return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
  }
  if (const auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
  if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
  return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
}

Value* Importer::materialize(Value* value) {
  if (auto* function = dyn_cast<Function>(value)) return declare(*function);
  if (auto* variable = dyn_cast<GlobalVariable>(value)) return declare(*variable);
  if (const auto* alias = dyn_cast<GlobalAlias>(value)) return map(*alias->getAliasee());
  if (isa<ConstantTargetNone>(value)) return Constant::getNullValue(remapType(value->getType()));
  if (const auto* cast = dyn_cast<ConstantExpr>(value); cast && cast->getOpcode() == Instruction::AddrSpaceCast) {
    Constant* pointer = map(*cast->getOperand(0));
    Type* type = remapType(cast->getType());
    return pointer->isNullValue() ? Constant::getNullValue(type)
                                  : ConstantExpr::getPointerBitCastOrAddrSpaceCast(pointer, type);
  }
  return nullptr;
}

Function* Importer::declare(Function& source) {
  auto* type = cast<FunctionType>(remapType(source.getFunctionType()));
  if (SmallVector<Type*> overloads;
      source.isIntrinsic() && Intrinsic::getIntrinsicSignature(source.getIntrinsicID(), type, overloads)) {
    return Intrinsic::getOrInsertDeclaration(&destination_, source.getIntrinsicID(), overloads);
  }
  if (!source.isDeclaration()) {
    // The prefix keeps a user's function from standing in for the builtin of the same name.
    Function* copy = Function::Create(type, GlobalValue::InternalLinkage, "defined." + source.getName(), destination_);
    if (source.hasFnAttribute(Attribute::Cold)) copy->addFnAttr(Attribute::Cold);
    undefined_.emplace_back(&source, copy);
    return copy;
  }
  auto* declaration = cast<Function>(destination_.getOrInsertFunction(source.getName(), type).getCallee());
  declaration->setAttributes(AttributeList::get(source.getContext(), source.getAttributes().getFnAttrs(), {}, {}));
  return declaration;
}

GlobalVariable* Importer::declare(GlobalVariable& source) {
  auto* copy = new GlobalVariable(destination_, remapType(source.getValueType()), source.isConstant(),
                                  GlobalValue::InternalLinkage, nullptr, "data", nullptr, GlobalValue::NotThreadLocal,
                                  mergedSpace(source.getAddressSpace()));
  copy->setAlignment(source.getAlign());
  copy->setUnnamedAddr(source.getUnnamedAddr());
  if (source.hasInitializer()) undefined_.emplace_back(&source, copy);
  return copy;
}

void Importer::copyBody(Function& source, Function& copy) {
  if (Error error = source.materialize()) throw CompileError(toString(std::move(error)));
  for (const auto [from, to] : zip(source.args(), copy.args())) values_[&from] = &to;
  SmallVector<ReturnInst*> returns;
  CloneFunctionBodyInto(copy, source, values_, RF_None, returns, "", nullptr, this, this);
  // Nothing else that the source says about parameters is worth having. `restrict` is harmful: it would let accesses
  // move across barriers.
  for (const Argument& parameter : source.args()) {
    if (!parameter.hasByValAttr()) continue;
    copy.addParamAttr(parameter.getArgNo(),
                      Attribute::getWithByValType(copy.getContext(), remapType(parameter.getParamByValType())));
    copy.addParamAttr(parameter.getArgNo(),
                      Attribute::getWithAlignment(copy.getContext(), parameter.getParamAlign().valueOrOne()));
  }

  for (Instruction& instruction : make_early_inc_range(instructions(copy))) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      // Attributes of the calling convention mean nothing once everything is inlined, and may not fit the new types.
      if (call->getIntrinsicID() == Intrinsic::not_intrinsic) keepOnlyAlignments(*call);
    } else if (isa<AddrSpaceCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType()) {
      replaceAndErase(instruction, instruction.getOperand(0));
    }
  }
}

}  // namespace cruller::compiler
