#include "backend/compiler/kernel_lowering.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Target/TargetMachine.h>

#include "backend/abi.h"
#include "backend/compiler/bounds_checks.hpp"
#include "backend/compiler/builtin_linker.hpp"
#include "backend/compiler/inliner.hpp"
#include "backend/compiler/primitives.hpp"
#include "backend/compiler/printf_lowering.hpp"
#include "backend/compiler/private_arrays.hpp"
#include "backend/compiler/reflection.hpp"
#include "backend/compiler/rewrites.hpp"
#include "backend/compiler/variable_layout.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

constexpr unsigned kImageFormatField = 6;

/// Stores a constant. Plain data is copied in bulk; only addresses need an instruction each.
void storeConstant(IRBuilder<>& builder, Constant& value, Value* address) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const DataLayout& layout = module.getDataLayout();
  const uint64_t bytes = layout.getTypeAllocSize(value.getType());
  if (value.isNullValue() || isa<UndefValue>(value)) {
    builder.CreateMemSet(address, builder.getInt8(0), bytes, Align(1));
  } else if (!value.getType()->isAggregateType()) {
    builder.CreateAlignedStore(&value, address, Align(1));
  } else if (!value.needsRelocation()) {
    auto* image = new GlobalVariable(module, value.getType(), true, GlobalValue::InternalLinkage, &value, "data",
                                     nullptr, GlobalValue::NotThreadLocal, space::kGlobal);
    builder.CreateMemCpy(address, Align(1), image, Align(1), bytes);
  } else {
    for (unsigned index = 0; index < value.getNumOperands(); ++index) {
      storeConstant(builder, *value.getAggregateElement(index),
                    builder.CreateConstInBoundsGEP2_32(value.getType(), address, 0, index));
    }
  }
}

}  // namespace

KernelLowering::KernelLowering(const Module& program, const KernelInfo& kernel, const Specialization& facts,
                               TargetMachine& machine, std::string_view builtinSet)
    : kernel_(kernel),
      facts_(facts),
      machine_(machine),
      builtinSet_(builtinSet),
      source_(orThrow(getLazyBitcodeModule(MemoryBufferRef(program.bitcode, "program"), context_))),
      module_("kernel", context_),
      importer_(module_) {
  context_.setDiscardValueNames(true);
  module_.setTargetTriple(machine.getTargetTriple());
  module_.setDataLayout(machine.createDataLayout());
  if (Error error = source_->materializeMetadata()) throw CompileError(toString(std::move(error)));
  if (kernel.checkOffset != 0) checks_ = std::make_unique<BoundsChecks>(*source_, kernel, facts);
}

KernelLowering::~KernelLowering() = default;

bool KernelLowering::mayOptimize() const { return source_->getModuleFlag(kUnoptimizedFlag) == nullptr; }

void KernelLowering::callKernel(IRBuilder<>& builder, Value* block) {
  block_ = block;
  Function& kernel =
      kernel_.name == kInitializerName ? makeInitializer() : importer_.import(*source_->getFunction(kernel_.name));
  for (const auto [index, variable] : enumerate(source_->globals())) {
    if (GlobalVariable* copy = checks_ ? importer_.copyOf(variable) : nullptr) checks_->addVariable(*copy, index);
  }
  SmallVector<Value*> arguments;
  for (const auto [info, parameter] : zip(kernel_.arguments, kernel.args())) {
    arguments.push_back(loadArgument(builder, info, parameter));
  }
  CallInst* call = builder.CreateCall(&kernel, arguments);
  for (const Argument& parameter : kernel.args()) {
    if (!parameter.hasByValAttr()) continue;
    const Align alignment = commonAlignment(block->getPointerAlignment(module_.getDataLayout()),
                                            kernel_.arguments[parameter.getArgNo()].offset);
    call->addParamAttr(parameter.getArgNo(), Attribute::getWithAlignment(context_, alignment));
  }
}

Value* KernelLowering::loadArgument(IRBuilder<>& builder, const ArgumentInfo& info, const Argument& parameter) {
  Type* type = parameter.getType();
  switch (info.kind) {
    case ArgumentInfo::Kind::Value:
      if (parameter.hasByValAttr()) return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block_, info.offset);
      return loadInvariant(builder, type, block_, info.offset);
    case ArgumentInfo::Kind::Global:
    case ArgumentInfo::Kind::Constant: {
      LoadInst* pointer = loadInvariant(builder, builder.getPtrTy(space::kGlobal), block_, info.offset);
      if (facts_.alignedArguments) {
        pointer->setMetadata(
            LLVMContext::MD_align,
            MDNode::get(context_, ConstantAsMetadata::get(builder.getInt64(Specialization::kAlignment))));
      }
      roots_.push_back({pointer, facts_.disjointArguments, info.kind == ArgumentInfo::Kind::Constant});
      if (checks_) checks_->addArgument(*pointer);
      return builder.CreateAddrSpaceCast(pointer, type);
    }
    case ArgumentInfo::Kind::Local: {
      Value* pointer = callPure(builder, primitive::kLocalVariable, type,
                                loadInvariant(builder, builder.getInt32Ty(), block_, info.offset));
      if (checks_) checks_->addArgument(*pointer);
      return pointer;
    }
    case ArgumentInfo::Kind::Sampler:
      return ConstantStruct::get(cast<StructType>(type), builder.getInt32(facts_.imageConstants[nextImageConstant_++]));
    case ArgumentInfo::Kind::Image: break;
  }
  const StructLayout& layout = *module_.getDataLayout().getStructLayout(cast<StructType>(type));
  Value* image = PoisonValue::get(type);
  for (unsigned field = 0; field < kImageFormatField; ++field) {
    Value* value =
        loadInvariant(builder, type->getStructElementType(field), block_, info.offset + layout.getElementOffset(field));
    if (field == 0) roots_.push_back({value, facts_.disjointArguments, info.access == ArgumentInfo::Access::ReadOnly});
    if (field == 0 && checks_) checks_->addArgument(*value);
    image = builder.CreateInsertValue(image, value, field);
  }
  return builder.CreateInsertValue(image, builder.getInt32(facts_.imageConstants[nextImageConstant_++]),
                                   kImageFormatField);
}

Function& KernelLowering::makeInitializer() {
  Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context_), false),
                                        GlobalValue::InternalLinkage, "initialize", module_);
  IRBuilder<> builder(BasicBlock::Create(context_, "", function));
  for (const VariableLayout::Slot& slot : layOutProgramVariables(*source_).slots) {
    auto* variable = cast<GlobalVariable>(importer_.import(*slot.variable));
    variable->setConstant(false);
    storeConstant(builder, *variable->getInitializer(), variable);
  }
  if (const GlobalVariable* constructors = source_->getNamedGlobal("llvm.global_ctors")) {
    for (const Value* constructor : constructors->getInitializer()->operand_values()) {
      builder.CreateCall(
          &importer_.import(*cast<Function>(cast<Constant>(constructor)->getOperand(1)->stripPointerCasts())));
    }
  }
  builder.CreateRetVoid();
  return *function;
}

void KernelLowering::moveVariable(GlobalVariable& variable, Function& entry, Value* address) {
  convertUsersOfConstantsToInstructions({&variable}, &entry);
  variable.replaceUsesWithIf(address, [](const Use& use) { return isa<Instruction>(use.getUser()); });
  if (checks_) checks_->moveVariable(variable, *address);
}

/// Moves variables out of the module, into the memory that each launch provides.
void KernelLowering::placeVariables(Function& entry) {
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  std::vector<GlobalVariable*> locals;
  for (GlobalVariable& variable : module_.globals()) {
    if (variable.getAddressSpace() == space::kLocal) locals.push_back(&variable);
  }
  for (const auto [variable, offset] :
       layOut(std::move(locals), kernel_.usesCollectives ? abi::kCollectiveBytes : 0).slots) {
    moveVariable(*variable, entry,
                 callPure(builder, primitive::kLocalVariable, variable->getType(), builder.getInt32(offset)));
  }
  for (const auto [original, offset] : layOutProgramVariables(*source_).slots) {
    GlobalVariable* variable = importer_.copyOf(*original);
    if (variable == nullptr) continue;
    Value* base = loadInvariant(builder, variable->getType(), block_, offsetof(abi::LaunchHeader, programVariables));
    moveVariable(*variable, entry, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset));
  }
}

void KernelLowering::lowerFacts(Function& entry) {
  for (CallInst* call : callsTo(entry, primitive::kLaunch)) replaceAndErase(*call, block_);
  for (const auto& [name, holds] : {std::pair(primitive::kNarrowIds, facts_.narrowIds),
                                    std::pair(primitive::kNarrowOffsets, facts_.narrowOffsets)}) {
    for (CallInst* call : callsTo(entry, name)) replaceAndErase(*call, ConstantInt::getBool(context_, holds));
  }
}

void KernelLowering::flatten(Function& entry) {
  // The user's functions come first, so that builtins are inlined with their constant arguments known.
  inlineCalls(entry, [](Function& callee) { return !callee.isDeclaration(); });
  placeVariables(entry);
  runPasses(entry, &machine_, "mem2reg");
  // A bounds check has to name the array that the program indexes.
  readCopiesInPlace(entry, *block_, checks_ == nullptr);
  runPasses(entry, &machine_, "sroa<modify-cfg>");
  keepNullPointersNull(entry);
  runPasses(entry, &machine_, "instsimplify");
  makeDivisionsSafe(entry);
  multiplyOutSmallPowers(entry);

  BuiltinLinker builtins(module_, builtinSet_);
  builtins.useRelaxedForms(entry);
  SmallSetVector<Function*, 4> rarePaths;
  const auto admit = [&](Function& callee) {
    if (callee.isDeclaration()) return builtins.define(callee);
    if (callee.hasFnAttribute(Attribute::Cold)) rarePaths.insert(&callee);
    return !rarePaths.contains(&callee) && callee.getName() != BoundsChecks::kReport;
  };
  if (checks_) {
    // What builtins do with the program's pointers is checked too, but not what printf does with its buffer.
    inlineCalls(entry, admit);
    runPasses(entry, &machine_, "sroa<modify-cfg>,instsimplify");
    checks_->insert(entry, *block_, builtins);
  }
  stripDebugInfo(entry);
  lowerPrintfCalls(entry);
  inlineCalls(entry, admit);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t next = 0; next < rarePaths.size(); ++next) {
    Function& rare = *rarePaths[next];
    inlineCalls(rare, admit);
    runPasses(rare, &machine_, "sroa<modify-cfg>,early-cse,simplifycfg");
    markPure(rare);
    rare.removeFnAttr(Attribute::Speculatable);
  }
  lowerFacts(entry);
  removeUnused(entry);
  for (Function& function : module_) {
    // Clang marks everything in OpenCL C as convergent.
    if (function.isDeclaration() && !function.isIntrinsic() && function.doesNotAccessMemory()) markPure(function);
  }
  // So too its calls of intrinsics, which would pin the reading of an id in its loop, and keep that from unrolling.
  for (IntrinsicInst* call : collect<IntrinsicInst>(entry)) call->setNotConvergent();
  runPasses(entry, &machine_, "sroa<modify-cfg>,early-cse,simplifycfg,infer-spaces");
  for (CallInst* local : callsTo(entry, primitive::kLocalVariable)) roots_.push_back({local, true, false});
}

void KernelLowering::optimize(Function& entry, Value& localMemory) {
  annotateAccesses(entry, roots_);
  runPasses(
      entry, &machine_,
      "instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,"
      "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
      "loop(indvars,loop-deletion,loop-unroll-full),sroa<modify-cfg>,infer-spaces");
  if (mayOptimize()) promotePrivateArrays(entry, machine_);
  // Unrolling may have freed pointers that were kept in arrays.
  annotateAccesses(entry, roots_);
  runPasses(entry, &machine_,
            "gvn,sccp,bdce,instcombine<no-verify-fixpoint>,dse,loop-mssa(licm),adce,simplifycfg<switch-to-lookup>");

  for (CallInst* call : callsTo(entry, primitive::kLocalMemory)) replaceAndErase(*call, &localMemory);
  for (CallInst* call : callsTo(entry, primitive::kLocalVariable)) {
    replaceAndErase(*call, IRBuilder<>(call).CreateInBoundsPtrAdd(&localMemory, call->getArgOperand(0)));
  }
}

}  // namespace cruller::compiler
