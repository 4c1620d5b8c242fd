#include "backend/nvidia/ptx_generator.hpp"

#include <llvm-c/Target.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <mutex>

#include "backend/compiler/kernel_lowering.hpp"
#include "backend/nvidia/instruction_choices.hpp"
#include "backend/nvidia/llvm_repairs.hpp"
#include "backend/nvidia/ptx_repairs.hpp"
#include "support/text.hpp"

namespace cruller::backend::nvidia {

using namespace llvm;
using compiler::collect;
namespace space = compiler::space;

namespace {

std::unique_ptr<TargetMachine> createMachine(unsigned capability, size_t parameterBytes) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  // These are what PTX 7.8 knows. The driver compiles PTX for one of them for any newer GPU.
  unsigned architecture = 60;
  for (const unsigned known : {61, 70, 75, 80, 86, 89, 90}) {
    if (known <= capability) architecture = known;
  }
  // More than 4 KiB of parameters needs PTX 8.1, and so a driver for CUDA 12.1.
  const char* version = parameterBytes > 4 * kKiB ? "+ptx81" : "+ptx78";
  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw compiler::CompileError(error);
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, format("sm_{}", architecture), version, {}, std::nullopt));
}

Function& createEntry(compiler::KernelLowering& lowering, const compiler::KernelInfo& kernel, const PtxTarget& target) {
  LLVMContext& context = lowering.module().getContext();
  IRBuilder<> builder(context);
  auto* type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false);
  Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, kEntryName, lowering.module());
  entry->setCallingConv(CallingConv::PTX_Kernel);
  entry->setDoesNotThrow();
  entry->setConvergent();
  for (const auto [parameter, bytes] :
       zip(entry->args(), std::array<uint64_t, 2>{kernel.argumentBlockBytes, sizeof(Progress)})) {
    parameter.addAttr(Attribute::getWithByValType(context, ArrayType::get(builder.getInt8Ty(), bytes)));
    parameter.addAttr(Attribute::getWithAlignment(context, Align(16)));
    parameter.addAttr(Attribute::NoAlias);
    parameter.addAttr(Attribute::ReadOnly);
  }
  const uint64_t maxThreads = kernel.requiredGroupSize[0] != 0 ? volume(kernel.requiredGroupSize) : target.maxThreads;
  if (maxThreads != 0) entry->addFnAttr("nvvm.maxntid", std::to_string(maxThreads));
  builder.SetInsertPoint(BasicBlock::Create(context, "", entry));
  lowering.callKernel(builder, entry->getArg(0));
  builder.CreateRetVoid();
  return *entry;
}

/// All local memory is dynamic shared memory, which may be larger than the static kind.
GlobalVariable& declareLocalMemory(llvm::Module& module) {
  auto* shared = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                    GlobalValue::ExternalLinkage, nullptr, "local_memory", nullptr,
                                    GlobalValue::NotThreadLocal, space::kLocal);
  shared->setAlignment(Align(compiler::kBlockAlignment));
  return *shared;
}

/// Emits the code behind Progress.
class ProgressReports {
 public:
  explicit ProgressReports(Function& entry) : entry_(entry), builder_(entry.getContext()) {}

  void addAtStart() {
    builder_.SetInsertPoint(entry_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    onlyIf(isSet(offsetof(Progress, atStart)));
    onlyIf(builder_.CreateAnd(isFirst(kThreadIds), isFirst(kBlockIds)));
    report(0);
  }

  void addAtEnd(ReturnInst& end) {
    builder_.SetInsertPoint(&end);
    onlyIf(isSet(offsetof(Progress, atEnd)));
    builder_.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {builder_.getInt32(0)});
    onlyIf(isFirst(kThreadIds));
    Value* others = builder_.CreateSub(combine(Instruction::Mul, kBlockCounts), builder_.getInt32(1));
    Instruction* resume = &*builder_.GetInsertPoint();
    BasicBlock* alone = resume->getParent();
    onlyIf(builder_.CreateIsNotNull(others));
    const SyncScope::ID device = entry_.getContext().getOrInsertSyncScopeID("device");
    builder_.CreateFence(AtomicOrdering::AcquireRelease, device);
    Value* finished = builder_.CreateAtomicRMW(AtomicRMWInst::UIncWrap, address(offsetof(Progress, counter)), others,
                                               Align(4), AtomicOrdering::Monotonic, device);
    BasicBlock* counted = builder_.GetInsertBlock();
    builder_.SetInsertPoint(resume);
    PHINode* before = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    before->addIncoming(others, alone);
    before->addIncoming(finished, counted);
    onlyIf(builder_.CreateICmpEQ(before, others));
    report(1);
  }

 private:
  using Registers = std::array<Intrinsic::ID, 3>;
  static constexpr Registers kThreadIds{Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                        Intrinsic::nvvm_read_ptx_sreg_tid_z};
  static constexpr Registers kBlockIds{Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                       Intrinsic::nvvm_read_ptx_sreg_ctaid_z};
  static constexpr Registers kBlockCounts{Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
                                          Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
                                          Intrinsic::nvvm_read_ptx_sreg_nctaid_z};

  Value* field(size_t offset) {
    return compiler::loadInvariant(builder_, builder_.getInt64Ty(), entry_.getArg(1), offset);
  }
  Value* isSet(size_t offset) {
    return builder_.CreateIsNotNull(compiler::loadInvariant(builder_, builder_.getInt32Ty(), entry_.getArg(1), offset));
  }
  Value* address(size_t offset) { return builder_.CreateIntToPtr(field(offset), builder_.getPtrTy(space::kGlobal)); }
  void onlyIf(Value* condition) {
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false));
  }
  Value* isFirst(const Registers& ids) { return builder_.CreateIsNull(combine(Instruction::Or, ids)); }

  Value* combine(Instruction::BinaryOps opcode, const Registers& registers) {
    Value* result = builder_.CreateIntrinsic(registers[0], {});
    for (const Intrinsic::ID id : drop_begin(registers))
      result = builder_.CreateBinOp(opcode, result, builder_.CreateIntrinsic(id, {}));
    return result;
  }

  void report(uint64_t ticketsLater) {
    Value* ticket = builder_.CreateAdd(field(offsetof(Progress, previousTicket)), builder_.getInt64(ticketsLater));
    builder_.CreateFence(AtomicOrdering::AcquireRelease);
    builder_.CreateAlignedStore(ticket, address(offsetof(Progress, flag)), Align(8), /*isVolatile=*/true);
  }

  Function& entry_;
  IRBuilder<> builder_;
};

/// Threads that return early stop counting at a kernel's own barriers and votes, and programs rely on that. Making
/// them wait at the end would hang those.
bool threadsMeet(Function& entry) {
  return any_of(collect<IntrinsicInst>(entry), [](const IntrinsicInst* call) {
    return call->isConvergent() && call->getCalledFunction()->getName().contains("sync");
  });
}

}  // namespace

Ptx generatePtx(const compiler::Module& program, const compiler::KernelInfo& kernel,
                const compiler::Specialization& facts, const PtxTarget& target) {
  const std::unique_ptr<TargetMachine> machine =
      createMachine(target.capability, kernel.argumentBlockBytes + sizeof(Progress) + 16);
  compiler::KernelLowering lowering(program, kernel, facts, *machine, "nvidia");
  Function& entry = createEntry(lowering, kernel, target);
  lowering.flatten(entry);
  for (CallInst* call : compiler::callsTo(entry, "__cruller_capability"))
    compiler::replaceAndErase(*call, ConstantInt::get(call->getType(), target.capability));
  useQuickDivision(entry, true);
  compiler::runPasses(entry, machine.get(), "nvvm-intr-range");
  lowering.optimize(entry, declareLocalMemory(lowering.module()));
  compiler::runPasses(entry, machine.get(),
                      "loop-unroll<O3>,sroa<modify-cfg>,infer-spaces,early-cse<memssa>,infer-alignment,"
                      "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg<hoist-common-insts>,mergereturn");
  // An indirect branch costs more than the comparisons that it saves.
  compiler::runPasses(entry, machine.get(), "lower-switch");
  useQuickDivision(entry, false);
  keepPrefetches(entry);
  keepProductsOfSuccessors(entry);
  narrowAtomicScopes(entry);

  Ptx ptx;
  ptx.hasLoops = compiler::countLoops(entry) != 0;
  if (ptx.hasLoops && target.isSparse) {
    if (!entry.hasFnAttribute("nvvm.maxntid"))
      entry.addFnAttr("nvvm.maxntid", std::to_string(PtxTarget::kSparseThreads));
    entry.addFnAttr("nvvm.minctasm", "1");
  }
  const SmallVector<ReturnInst*> ends = collect<ReturnInst>(entry);
  ptx.reportsItsEnd = ends.size() == 1 && !threadsMeet(entry);
  ProgressReports reports(entry);
  if (ptx.reportsItsEnd) reports.addAtEnd(*ends[0]);
  reports.addAtStart();
  compiler::checkValid(entry);
  compiler::removeUnused(entry);
  // PTX does not allow the dots in LLVM's names.
  for (const auto [index, object] : enumerate(lowering.module().global_objects())) {
    if (object.hasLocalLinkage()) object.setName(format("internal{}_", index));
  }
  ptx.text = repairForAssembler(emitSoundPtx(entry, *machine));
  return ptx;
}

}  // namespace cruller::backend::nvidia
