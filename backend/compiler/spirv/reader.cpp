#include "backend/compiler/spirv/reader.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/MDBuilder.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/spirv/operations.hpp"

namespace cruller::compiler::spirv {

using namespace llvm;

namespace {

/// A literal of one or two words.
APInt literal(std::span<const uint32_t> words, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  if (bits == 0 || words.size() * 32 < bits) throw CompileError("a literal does not fit its type");
  return APInt(64, words[0] | (bits > 32 ? uint64_t{words[1]} << 32 : 0)).trunc(bits);
}

/// The name of the kernel metadata that holds an execution mode's operands, if the mode restricts launches.
const char* requirementOf(uint32_t mode) {
  switch (mode) {
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId: return "reqd_work_group_size";
    case spv::ExecutionModeSubgroupSize: return "reqd_sub_group_size";
    case spv::ExecutionModeSubgroupsPerWorkgroup:
    case spv::ExecutionModeSubgroupsPerWorkgroupId: return "reqd_num_sub_groups";
    default: return nullptr;
  }
}

class Reader {
 public:
  Reader(std::span<const Instruction> source, const SpecializationConstants& constants, const Options& options,
         llvm::Module& module)
      : source_(source), constants_(constants), options_(options), scope_(module, source) {}

  void read() {
    const auto firstFunction = find_if(source_, [](const Instruction& each) { return each.opcode == spv::OpFunction; });
    for (const Instruction& each : make_range(source_.begin(), firstFunction)) readGlobal(each);
    for (const Instruction& each : make_range(firstFunction, source_.end())) {
      if (each.opcode == spv::OpFunction) declareFunction(each);
    }
    chooseFloatRules();
    for (auto start = firstFunction; start != source_.end();) {
      const auto end = std::find_if(start + 1, source_.end(),
                                    [](const Instruction& each) { return each.opcode == spv::OpFunction; });
      readFunction({start, end});
      start = end;
    }
    for (const Instruction& each : source_) {
      if (each.opcode == spv::OpEntryPoint) addKernel(each);
    }
  }

 private:
  [[nodiscard]] bool hasOption(std::string_view name) const { return is_contained(options_.frontEndArguments, name); }

  void chooseFloatRules() {
    FastMathFlags flags;
    flags.setAllowContract(none_of(source_, [](const Instruction& each) {
      return each.opcode == spv::OpExecutionMode && each[1] == spv::ExecutionModeContractionOff;
    }));
    if (hasOption("-cl-fast-relaxed-math")) flags.setFast();
    scope_.setFastMathFlags(flags);
  }

  /// Gives a symbol its linkage, and the name that it is linked by.
  void link(Id id, GlobalValue& symbol) {
    const SmallVector<const Instruction*, 1> linkage = scope_.decorations(id, spv::DecorationLinkageAttributes);
    symbol.setLinkage(linkage.empty() ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage);
    const std::string name = linkage.empty() ? "internal." + scope_.nameOf(id) : linkage[0]->text(2);
    if (name.starts_with("llvm.")) throw CompileError("the name '" + name + "' is reserved");
    symbol.setName(name);
  }

  [[nodiscard]] bool isImported(Id id) const {
    const SmallVector<const Instruction*, 1> linkage = scope_.decorations(id, spv::DecorationLinkageAttributes);
    return !linkage.empty() && linkage[0]->words.back() == spv::LinkageTypeImport;
  }

  Align alignmentOf(Id variable) {
    Type* type = scope_.pointee(variable);
    if (!type->isSized()) Scope::unsupported(scope_.definition(variable));
    const uint32_t asked = scope_.decoration(variable, spv::DecorationAlignment).value_or(0);
    return std::max(isPowerOf2_32(asked) ? Align(asked) : Align(), scope_.module.getDataLayout().getABITypeAlign(type));
  }

  Constant* scalarConstant(const Instruction& each) {
    Type* type = scope_.type(each.type);
    const bool isTrue = each.opcode == spv::OpConstantTrue || each.opcode == spv::OpSpecConstantTrue;
    APInt bits = type->isIntegerTy(1) ? APInt(1, isTrue ? 1 : 0) : literal(each.words, type);
    if (const std::optional<uint32_t> id = scope_.decoration(each.result, spv::DecorationSpecId);
        id && constants_.contains(*id)) {
      const uint64_t given = constants_.at(*id);
      bits = APInt(64, type->isIntegerTy(1) && given != 0 ? 1 : given).trunc(bits.getBitWidth());
    }
    return ConstantExpr::getBitCast(ConstantInt::get(type->getContext(), bits), type);
  }

  Constant* compositeConstant(const Instruction& each) {
    Type* type = scope_.type(each.type);
    const SmallVector<Constant*> parts(map_range(each.words, [&](Id id) { return scope_.constant(id); }));
    if (auto* array = dyn_cast<ArrayType>(type)) return ConstantArray::get(array, parts);
    return type->isStructTy() ? ConstantStruct::get(cast<StructType>(type), parts) : ConstantVector::get(parts);
  }

  /// The builder folds an operation on constants. It is given a block in case this one does not fold.
  Value* evaluate(const Instruction& each) {
    Function* scratch =
        Function::Create(FunctionType::get(scope_.getVoidTy(), false), GlobalValue::InternalLinkage, "", scope_.module);
    scope_.SetInsertPoint(BasicBlock::Create(scope_.getContext(), "", scratch));
    const Instruction operation{
        static_cast<spv::Op>(each[0]), each.type, each.result, {each.words.begin() + 1, each.words.end()}};
    // The validator does not look inside these.
    const bool isArithmetic = operation.opcode >= spv::OpSNegate && operation.opcode <= spv::OpFMod;
    const bool comparesOrMasks = (operation.opcode >= spv::OpLogicalEqual &&
                                  operation.opcode <= spv::OpSLessThanEqual && operation.opcode != spv::OpSelect) ||
                                 (operation.opcode >= spv::OpBitwiseOr && operation.opcode <= spv::OpNot);
    if ((isArithmetic || comparesOrMasks) &&
        !all_equal(map_range(scope_.values(operation.words), std::mem_fn(&Value::getType))))
      Scope::unsupported(each);
    Value* result = translateOperation(scope_, operation).value_or(nullptr);
    if (!isa_and_nonnull<Constant>(result) || result->getType() != scope_.type(each.type))
      Scope::unsupported(operation);
    scope_.ClearInsertionPoint();
    scratch->eraseFromParent();
    return result;
  }

  Value* globalVariable(const Instruction& each) {
    Type* type = scope_.pointee(each.result);
    const Align alignment = alignmentOf(each.result);
    Constant* first = each.words.size() > 1                   ? scope_.constant(each[1])
                      : each[0] == spv::StorageClassWorkgroup ? UndefValue::get(type)
                                                              : Constant::getNullValue(type);
    auto* variable = new GlobalVariable(scope_.module, type, each[0] == spv::StorageClassUniformConstant,
                                        GlobalValue::InternalLinkage, isImported(each.result) ? nullptr : first, "",
                                        nullptr, GlobalValue::NotThreadLocal, addressSpaceOf(each[0]));
    variable->setAlignment(alignment);
    link(each.result, *variable);
    return variable;
  }

  void readGlobal(const Instruction& each) {
    switch (each.opcode) {
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
      case spv::OpConstant:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant: return scope_.define(each.result, scalarConstant(each));
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite: return scope_.define(each.result, compositeConstant(each));
      case spv::OpConstantNull: return scope_.define(each.result, Constant::getNullValue(scope_.type(each.type)));
      case spv::OpUndef: return scope_.define(each.result, UndefValue::get(scope_.type(each.type)));
      case spv::OpSpecConstantOp: return scope_.define(each.result, evaluate(each));
      case spv::OpVariable:
        if (each[0] != spv::StorageClassInput) return scope_.define(each.result, globalVariable(each));
        inputs_.push_back(&each);
        return;
      default: return;
    }
  }

  void declareFunction(const Instruction& each) {
    Function* function =
        Function::Create(cast<FunctionType>(scope_.type(each[1])), GlobalValue::ExternalLinkage, "", scope_.module);
    link(each.result, *function);
    scope_.define(each.result, function);
  }

  void readFunction(std::span<const Instruction> body) {
    auto& function = *cast<Function>(scope_.value(body.front().result));
    unsigned parameters = 0;
    BasicBlock* prologue = nullptr;
    for (const Instruction& each : body) {
      if (each.opcode == spv::OpFunctionParameter) readParameter(each, *function.getArg(parameters++));
      if (each.opcode != spv::OpLabel) continue;
      if (prologue == nullptr) prologue = BasicBlock::Create(scope_.getContext(), "", &function);
      scope_.define(each.result, BasicBlock::Create(scope_.getContext(), "", &function));
    }
    if (prologue == nullptr) return;

    // Each function gets private copies of the built-in variables that it mentions.
    scope_.SetInsertPoint(prologue);
    for (const Instruction* input : inputs_) {
      const auto mentions = [&](const Instruction& each) {
        const bool takesPointer = each.opcode == spv::OpLoad || each.opcode == spv::OpBitcast ||
                                  each.opcode == spv::OpCopyObject ||
                                  (each.opcode >= spv::OpAccessChain && each.opcode <= spv::OpInBoundsPtrAccessChain);
        return takesPointer && each[0] == input->result;
      };
      Value* copy = nullptr;
      if (any_of(body, mentions)) {
        Value* value = readBuiltInVariable(scope_, *input);
        copy = scope_.CreateAlloca(value->getType());
        scope_.CreateStore(value, copy);
      }
      scope_.define(input->result, copy);
    }
    scope_.CreateBr(prologue->getNextNode());
    for (const Instruction& each : body) {
      if (Value* result = readInstruction(each); result != nullptr && each.result != 0)
        scope_.define(each.result, result);
    }
    for (const Instruction& each : body) {
      if (each.opcode == spv::OpPhi) completePhi(each);
    }
  }

  void readParameter(const Instruction& each, Argument& parameter) {
    scope_.define(each.result, &parameter);
    parameter.setName(scope_.nameOf(each.result));
    for (const Instruction* attribute : scope_.decorations(each.result, spv::DecorationFuncParamAttr)) {
      if ((*attribute)[2] != spv::FunctionParameterAttributeByVal) continue;
      parameter.addAttr(Attribute::getWithAlignment(scope_.getContext(), alignmentOf(each.result)));
      parameter.addAttr(Attribute::getWithByValType(scope_.getContext(), scope_.pointee(each.result)));
    }
  }

  BasicBlock* block(Id id) {
    auto* found = dyn_cast<BasicBlock>(scope_.value(id));
    if (found == nullptr) throw CompileError("a branch goes to something that is not a label");
    return found;
  }

  /// LLVM wants a value for each edge, and a switch may have several to one block.
  void completePhi(const Instruction& each) {
    auto* phi = cast<PHINode>(scope_.value(each.result));
    for (size_t index = 0; index < each.words.size(); index += 2) {
      BasicBlock* from = block(each[index + 1]);
      scope_.SetInsertPoint(from->getTerminator());
      for (auto edges = count(successors(from), phi->getParent()); edges > 0; --edges)
        phi->addIncoming(scope_.value(each[index]), from);
    }
  }

  Value* readSwitch(const Instruction& each) {
    SwitchInst* choice = scope_.CreateSwitch(scope_.value(each[0]), block(each[1]));
    Type* type = choice->getCondition()->getType();
    const size_t literalWords = type->isIntegerTy(64) ? 2 : 1;
    for (size_t index = 2; index < each.words.size(); index += literalWords + 1) {
      choice->addCase(scope_.getInt(literal(each.from(index), type)), block(each[index + literalWords]));
    }
    return choice;
  }

  Value* localVariable(const Instruction& each) {
    const Align alignment = alignmentOf(each.result);
    BasicBlock& entry = scope_.GetInsertBlock()->getParent()->getEntryBlock();
    auto* variable = new AllocaInst(scope_.pointee(each.result), 0, nullptr, alignment, "", entry.begin());
    if (each.words.size() > 1) scope_.CreateStore(scope_.value(each[1]), variable);
    return variable;
  }

  Value* readInstruction(const Instruction& each) {
    switch (each.opcode) {
      case spv::OpFunction:
      case spv::OpFunctionParameter:
      case spv::OpFunctionEnd:
      case spv::OpNop:
      case spv::OpLine:
      case spv::OpNoLine:
      case spv::OpLoopMerge:
      case spv::OpSelectionMerge:
      case spv::OpLifetimeStart:
      case spv::OpLifetimeStop: return nullptr;
      case spv::OpLabel: scope_.SetInsertPoint(block(each.result)); return nullptr;
      case spv::OpVariable: return localVariable(each);
      case spv::OpPhi: return scope_.CreatePHI(scope_.type(each.type), 2);
      case spv::OpBranch: return scope_.CreateBr(block(each[0]));
      case spv::OpBranchConditional: return scope_.CreateCondBr(scope_.value(each[0]), block(each[1]), block(each[2]));
      case spv::OpSwitch: return readSwitch(each);
      case spv::OpReturn: return scope_.CreateRetVoid();
      case spv::OpReturnValue: return scope_.CreateRet(scope_.value(each[0]));
      case spv::OpUnreachable: return scope_.CreateUnreachable();
      case spv::OpFunctionCall:
        return scope_.CreateCall(cast<Function>(scope_.value(each[0])), scope_.values(each.from(1)));
      default: break;
    }
    std::optional<Value*> result = translateOperation(scope_, each);
    if (!result) result = translateBuiltin(scope_, each);
    if (!result) Scope::unsupported(each);
    allowInexact(*result);
    return *result;
  }

  /// Grants float division and square roots the error that OpenCL C has by default.
  void allowInexact(Value* result) {
    auto* made = dyn_cast_or_null<llvm::Instruction>(result);
    if (made == nullptr || !made->getType()->getScalarType()->isFloatTy() ||
        hasOption("-cl-fp32-correctly-rounded-divide-sqrt"))
      return;
    if (made->getOpcode() == llvm::Instruction::FDiv || calleeName(*made).starts_with("sqrt(")) {
      made->setMetadata(LLVMContext::MD_fpmath, MDBuilder(scope_.getContext()).createFPMath(2.5));
    }
  }

  /// An entry point's function may be called or exported as well, so the kernel is another that calls it.
  void addKernel(const Instruction& entryPoint) {
    LLVMContext& context = scope_.getContext();
    auto& body = *cast<Function>(scope_.value(entryPoint[1]));
    const std::string name = entryPoint.text(2);
    if (name.starts_with("llvm.")) Scope::unsupported(entryPoint);
    if (body.getName() == name) body.setName("internal." + name);
    Function* kernel = Function::Create(body.getFunctionType(), GlobalValue::ExternalLinkage, name, scope_.module);
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    kernel->setAttributes(body.getAttributes());
    kernel->addFnAttr("uniform-work-group-size", hasOption("-cl-uniform-work-group-size") ? "true" : "false");
    SmallVector<Metadata*> names;
    for (const Argument& parameter : body.args()) names.push_back(MDString::get(context, parameter.getName()));
    kernel->setMetadata("kernel_arg_name", MDNode::get(context, names));
    scope_.SetInsertPoint(BasicBlock::Create(context, "", kernel));
    scope_.CreateCall(&body, SmallVector<Value*>(make_pointer_range(kernel->args())));
    scope_.CreateRetVoid();

    for (const Instruction& mode : source_) {
      const bool byId = mode.opcode == spv::OpExecutionModeId;
      if ((mode.opcode != spv::OpExecutionMode && !byId) || mode[0] != entryPoint[1]) continue;
      const char* requirement = requirementOf(mode[1]);
      if (requirement == nullptr) continue;
      SmallVector<Metadata*> size;
      for (const uint32_t word : mode.from(2))
        size.push_back(ConstantAsMetadata::get(scope_.getInt64(byId ? scope_.number(word) : word)));
      kernel->setMetadata(requirement, MDNode::get(context, size));
    }
  }

  std::span<const Instruction> source_;
  const SpecializationConstants& constants_;
  const Options& options_;
  Scope scope_;
  SmallVector<const Instruction*> inputs_;
};

}  // namespace

void read(std::span<const Instruction> source, const SpecializationConstants& constants, const Options& options,
          llvm::Module& module) {
  Reader(source, constants, options, module).read();
}

}  // namespace cruller::compiler::spirv
