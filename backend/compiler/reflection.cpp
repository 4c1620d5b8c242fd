#include "backend/compiler/reflection.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>

#include <map>
#include <set>

#include "backend/abi.h"
#include "backend/compiler/builtin_linker.hpp"
#include "backend/compiler/builtin_pack.hpp"
#include "backend/compiler/variable_layout.hpp"
#include "support/text.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

using Problems = std::set<std::string>;

/// A symbol as its author wrote it.
std::string sourceName(const GlobalValue& symbol) {
  StringRef name = symbol.getName();
  name.consume_front("__clang_ocl_kern_imp_");
  return Signature::ofSymbol(name).name;
}

/// Which functions and variables each one refers to.
class References {
 public:
  using Set = SetVector<GlobalValue*>;

  /// Everything that `root` can reach, itself included. Notes what cannot be compiled.
  Set reachableFrom(GlobalValue& root, Problems& problems) {
    Set reached;
    SmallPtrSet<GlobalValue*, 16> path;
    visit(root, reached, path, problems);
    return reached;
  }

 private:
  void visit(GlobalValue& symbol, Set& reached, SmallPtrSetImpl<GlobalValue*>& path, Problems& problems) {
    if (path.contains(&symbol) && isa<Function>(symbol)) {
      problems.insert(format("function '{}' is recursive, which OpenCL does not allow", sourceName(symbol)));
    }
    if (!reached.insert(&symbol)) return;
    path.insert(&symbol);
    for (GlobalValue* next : direct(symbol, problems)) visit(*next, reached, path, problems);
    path.erase(&symbol);
  }

  const Set& direct(GlobalValue& symbol, Problems& problems) {
    const auto [entry, isNew] = direct_.try_emplace(&symbol);
    Set& found = entry->second;
    if (!isNew) return found;
    if (symbol.isDeclaration()) checkDefined(symbol, problems);
    addOperands(symbol, found);
    if (auto* function = dyn_cast<Function>(&symbol)) {
      for (Instruction& instruction : instructions(*function)) {
        addOperands(instruction, found);
        checkSupported(instruction, problems);
      }
    }
    return found;
  }

  static void addOperands(User& user, Set& found) {
    for (Value* operand : user.operands()) {
      if (auto* symbol = dyn_cast_or_null<GlobalValue>(operand)) {
        found.insert(symbol);
      } else if (isa_and_nonnull<ConstantExpr, ConstantAggregate>(operand)) {
        addOperands(*cast<User>(operand), found);
      }
    }
  }

  static void checkDefined(const GlobalValue& symbol, Problems& problems) {
    const auto* function = dyn_cast<Function>(&symbol);
    if (function != nullptr && (function->isIntrinsic() || isCompilerSupplied(symbol.getName()) ||
                                findBuiltin(Signature::ofSymbol(symbol.getName()), kCommonSet))) {
      return;
    }
    problems.insert(
        format("{} '{}' is used but never defined", function ? "function" : "variable", sourceName(symbol)));
  }

  static void checkSupported(const Instruction& instruction, Problems& problems) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    const char* use = nullptr;
    if (call != nullptr && call->isInlineAsm()) {
      use = "inline assembly";
    } else if ((call != nullptr && call->isIndirectCall()) || isa<IndirectBrInst>(instruction)) {
      use = "an indirect call or jump";
    } else if (call != nullptr && call->getCalledFunction() == nullptr && isa<Function>(call->getCalledOperand())) {
      use = "a function with arguments that do not match its definition";
    } else if (variable != nullptr && !isa<ConstantInt>(variable->getArraySize())) {
      use = "an array of variable size";
    }
    if (use != nullptr) {
      problems.insert(
          format("function '{}' uses {}, which is not supported", sourceName(*instruction.getFunction()), use));
    }
  }

  std::map<GlobalValue*, Set> direct_;
};

std::string argumentText(const Argument& argument, const char* list) {
  const MDNode* node = argument.getParent()->getMetadata(list);
  if (node == nullptr || argument.getArgNo() >= node->getNumOperands()) return {};
  const auto* text = dyn_cast<MDString>(node->getOperand(argument.getArgNo()));
  return text != nullptr ? text->getString().str() : "";
}

void describeImage(const TargetExtType& type, ArgumentInfo& info) {
  // The operands of SPIR-V's OpTypeImage.
  enum : uint8_t { kDimension = 0, kArrayed = 2, kAccess = 6 };
  const bool arrayed = type.getIntParameter(kArrayed) != 0;
  switch (type.getIntParameter(kDimension)) {
    case 0: info.image = arrayed ? ImageKind::LineArray : ImageKind::Line; break;
    case 1: info.image = arrayed ? ImageKind::PlaneArray : ImageKind::Plane; break;
    case 2: info.image = ImageKind::Volume; break;
    default: info.image = ImageKind::LineBuffer; break;
  }
  info.kind = ArgumentInfo::Kind::Image;
  info.access = static_cast<ArgumentInfo::Access>(type.getIntParameter(kAccess) + 1);
  info.bytes = sizeof(abi::ImageDescriptor);
}

/// Fills in the argument's kind and size, and returns its alignment.
Align classify(const Argument& argument, ArgumentInfo& info, Problems& problems) {
  const DataLayout& layout = argument.getParent()->getDataLayout();
  Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
    if (opaque->getName().ends_with("Image")) {
      describeImage(*opaque, info);
    } else if (opaque->getName() == "spirv.Sampler") {
      info.kind = ArgumentInfo::Kind::Sampler;
      info.bytes = sizeof(uint32_t);
    } else {
      problems.insert(format("kernel arguments of type '{}' are not supported", info.typeName));
    }
    return Align(alignof(abi::ImageDescriptor));
  }
  if (type->isPointerTy()) {
    switch (type->getPointerAddressSpace()) {
      case neutral_space::kLocal: info.kind = ArgumentInfo::Kind::Local; break;
      case neutral_space::kConstant: info.kind = ArgumentInfo::Kind::Constant; break;
      default: info.kind = ArgumentInfo::Kind::Global; break;
    }
    info.bytes = info.kind == ArgumentInfo::Kind::Local ? sizeof(uint32_t) : sizeof(uint64_t);
    return Align(info.bytes);
  }
  info.bytes = std::min<uint64_t>(layout.getTypeAllocSize(type), kGiB);
  return argument.hasByValAttr() ? argument.getParamAlign().valueOrOne() : layout.getABITypeAlign(type);
}

void describeArguments(const Function& function, KernelInfo& kernel, Problems& problems) {
  kernel.describesArguments = function.getParent()->getModuleFlag(kDescribedFlag) != nullptr;
  uint64_t end = sizeof(abi::LaunchHeader);
  for (const Argument& argument : function.args()) {
    ArgumentInfo& info = kernel.arguments.emplace_back();
    info.name = argumentText(argument, "kernel_arg_name");
    info.typeName = argumentText(argument, "kernel_arg_type");
    info.baseTypeName = argumentText(argument, "kernel_arg_base_type");
    const std::string qualifiers = argumentText(argument, "kernel_arg_type_qual");
    info.isConst = qualifiers.contains("const");
    info.isRestrict = qualifiers.contains("restrict");
    info.isVolatile = qualifiers.contains("volatile");
    end = alignTo(end, std::min(classify(argument, info, problems), Align(kBlockAlignment)));
    info.offset = end;
    end += info.bytes;
  }
  if (end > kMaxArgumentBlockBytes) {
    problems.insert(format("the arguments of kernel '{}' take {} bytes; at most {} fit", kernel.name,
                           end - sizeof(abi::LaunchHeader), kMaxArgumentBlockBytes - sizeof(abi::LaunchHeader)));
  }
  kernel.argumentBlockBytes = alignTo(end, alignof(abi::LaunchHeader));
}

std::string hintedType(const MDNode& hint) {
  Type* type = cast<ValueAsMetadata>(hint.getOperand(0))->getType();
  Type* element = type->getScalarType();
  std::string name;
  if (element->isIntegerTy()) {
    static constexpr std::array kNames{"char", "short", "int", "long"};
    name = mdconst::extract<ConstantInt>(hint.getOperand(1))->isZero() ? "u" : "";
    name += kNames[std::clamp(Log2_32(element->getIntegerBitWidth()), 3U, 6U) - 3];
  } else {
    raw_string_ostream(name) << *element;
  }
  return type->isVectorTy() ? name + std::to_string(cast<FixedVectorType>(type)->getNumElements()) : name;
}

void describeAttributes(const Function& function, KernelInfo& kernel) {
  std::vector<std::string> attributes;
  const auto readSize = [&](const char* name) {
    Size3 size{};
    if (const MDNode* node = function.getMetadata(name)) {
      for (const auto [extent, operand] : zip(size, node->operands())) {
        extent = mdconst::extract<ConstantInt>(operand)->getZExtValue();
      }
      attributes.push_back(format("{}({},{},{})", name, size[0], size[1], size[2]));
    }
    return size;
  };
  kernel.requiredGroupSize = readSize("reqd_work_group_size");
  readSize("work_group_size_hint");
  const auto readCount = [&](const char* name) -> uint64_t {
    const MDNode* node = function.getMetadata(name);
    return node != nullptr ? mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue() : 0;
  };
  kernel.requiredSubGroupSize = readCount("reqd_sub_group_size");
  kernel.requiredSubGroupCount = readCount("reqd_num_sub_groups");
  if (const MDNode* hint = function.getMetadata("vec_type_hint")) {
    attributes.push_back(format("vec_type_hint({})", hintedType(*hint)));
  }
  kernel.attributes = join(attributes, " ");
  kernel.needsUniformGroups = function.getFnAttribute("uniform-work-group-size").getValueAsString() != "false";
}

void noteUse(const Function& function, KernelInfo& kernel) {
  if (function.isDeclaration()) {
    const StringRef symbol = function.getName();
    kernel.usesPrintf |= symbol == "printf";
    const std::string name = sourceName(function);
    kernel.usesCollectives |= name.starts_with("work_group_") && name != "work_group_barrier";
    kernel.usesSubGroups |= kernel.usesCollectives || symbol.contains("sub_group");
    for (const StringRef part : {"_local_", "_group", "barrier"}) {
      kernel.observesGroups |= symbol.contains(part);
    }
    return;
  }
  for (const Instruction& instruction : function.getEntryBlock()) {
    // Scalars end up in registers.
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->getAllocatedType()->isAggregateType()) {
      const uint64_t bytes = function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
      kernel.privateMemoryBytes = (Saturating(kernel.privateMemoryBytes) + bytes).value();
    }
  }
}

KernelInfo describeKernel(Function& function, References& references, Problems& problems) {
  KernelInfo kernel;
  kernel.name = function.getName();
  describeArguments(function, kernel, problems);
  describeAttributes(function, kernel);
  std::vector<GlobalVariable*> locals;
  for (GlobalValue* symbol : references.reachableFrom(function, problems)) {
    if (const auto* callee = dyn_cast<Function>(symbol)) {
      noteUse(*callee, kernel);
    } else if (isa<GlobalVariable>(symbol) && symbol->getAddressSpace() == neutral_space::kLocal) {
      locals.push_back(cast<GlobalVariable>(symbol));
    }
  }
  kernel.observesGroups |=
      !locals.empty() ||
      is_contained(map_range(kernel.arguments, std::mem_fn(&ArgumentInfo::kind)), ArgumentInfo::Kind::Local);
  kernel.localMemoryBytes = layOut(std::move(locals), kernel.usesCollectives ? abi::kCollectiveBytes : 0).bytes;
  return kernel;
}

}  // namespace

std::shared_ptr<const Module> reflect(llvm::Module& ir, std::string bitcode) {
  auto module = std::make_shared<Module>();
  References references;
  Problems problems;
  for (Function& function : ir) {
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration()) {
      module->kernels.push_back(describeKernel(function, references, problems));
    }
  }
  const VariableLayout variables = layOutProgramVariables(ir);
  for (const VariableLayout::Slot& slot : variables.slots) references.reachableFrom(*slot.variable, problems);
  module->variableBytes = variables.bytes;
  module->initializer.name = kInitializerName;
  module->initializer.argumentBlockBytes = sizeof(abi::LaunchHeader);

  if (!ir.getModuleInlineAsm().empty()) problems.insert("inline assembly is not supported");
  for (const std::string& problem : problems) module->linkErrors += format("error: {}\n", problem);
  module->bitcode = bitcode.empty() ? writeBitcode(ir) : std::move(bitcode);
  module->digest = digestOf({module->bitcode});
  return module;
}

}  // namespace cruller::compiler
