#include "backend/cpu/code_generator.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "backend/compiler/kernel_lowering.hpp"
#include "backend/cpu/passes/bit_tests.hpp"
#include "backend/cpu/passes/limit_tests.hpp"
#include "backend/cpu/passes/primitives.hpp"
#include "backend/cpu/passes/vectorizer.hpp"
#include "backend/cpu/passes/work_item_loops.hpp"

namespace cruller::backend::cpu {

using namespace llvm;
using compiler::collect;
using compiler::runPasses;

namespace {

Function& createEntry(compiler::KernelLowering& lowering, const compiler::KernelInfo& kernel) {
  IRBuilder<> builder(lowering.module().getContext());
  Type* pointer = builder.getPtrTy();
  auto* type = FunctionType::get(builder.getVoidTy(),
                                 {pointer, pointer, builder.getPtrTy(compiler::space::kLocal), pointer}, false);
  Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, kEntryName, lowering.module());
  entry->setDoesNotThrow();
  // With relaxed maths LLVM would divide by refining an estimate, which misses the 2.5 ulp that OpenCL allows.
  entry->addFnAttr("reciprocal-estimates", "!div,!vec-div");
  for (const unsigned parameter : {kArguments, kTile}) {
    entry->addParamAttr(parameter, Attribute::NoAlias);
    entry->addParamAttr(parameter, Attribute::ReadOnly);
    entry->addParamAttr(
        parameter, Attribute::getWithAlignment(builder.getContext(), Align(parameter == kTile ? alignof(Tile) : 16)));
    entry->addDereferenceableParamAttr(parameter, parameter == kTile ? sizeof(Tile) : kernel.argumentBlockBytes);
  }
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", entry));
  lowering.callKernel(builder, entry->getArg(kArguments));
  builder.CreateRetVoid();
  return *entry;
}

/// A work-item that traps or runs into undefined behaviour just ends: it must not take the process with it.
void removeTraps(Function& function) {
  for (IntrinsicInst* call : collect<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() == Intrinsic::trap || call->getIntrinsicID() == Intrinsic::debugtrap)
      call->eraseFromParent();
  }
  for (UnreachableInst* end : collect<UnreachableInst>(function)) {
    IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
  }
}

/// One thread runs a whole work-group, so nothing competes for its local memory.
void lowerLocalAtomics(Function& function) {
  for (AtomicRMWInst* update : collect<AtomicRMWInst>(function)) {
    if (update->getPointerAddressSpace() == compiler::space::kLocal) lowerAtomicRMWInst(update);
  }
  for (AtomicCmpXchgInst* exchange : collect<AtomicCmpXchgInst>(function)) {
    if (exchange->getPointerAddressSpace() == compiler::space::kLocal) lowerAtomicCmpXchgInst(exchange);
  }
}

/// Buffers may wrap misaligned host pointers, and aligned vector moves are no faster. Streaming stores need theirs.
void forgetAlignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      bulk->setDestAlignment(Align(1));
      if (auto* copy = dyn_cast<MemTransferInst>(bulk)) copy->setSourceAlignment(Align(1));
    } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
               !instruction.hasMetadata(LLVMContext::MD_nontemporal)) {
      setLoadStoreAlignment(&instruction, std::min(getLoadStoreAlignment(&instruction), Align(8)));
    }
  }
}

uint64_t boundedInstructionCount(Function& function) {
  const bool isUnbounded = compiler::countLoops(function) != 0 || !collect<MemIntrinsic>(function).empty();
  return isUnbounded ? 0 : function.getInstructionCount();
}

}  // namespace

GeneratedCode generateCode(const compiler::Module& program, const compiler::KernelInfo& kernel,
                           const compiler::Specialization& facts, const TileShape& shape, const HostTarget& target,
                           bool asAssembly) {
  const std::unique_ptr<TargetMachine> machine = target.createMachine();
  compiler::KernelLowering lowering(program, kernel, facts, *machine, "cpu");
  Function& entry = createEntry(lowering, kernel);
  lowering.flatten(entry);
  lowerPrimitives(entry, kernel, facts, shape);
  removeTraps(entry);
  lowering.optimize(entry, *entry.getArg(kLocalMemory));
  removeTraps(entry);

  GeneratedCode code;
  code.traits.instructionsPerVector = boundedInstructionCount(entry);
  const Vectorization vectorization =
      vectorize(entry, {*machine, target, shape, facts.narrowOffsets, kernel.usesSubGroups, lowering.mayOptimize()});
  code.traits.lanes = vectorization.lanes;
  code.traits.axis = vectorization.axis;
  code.traits.frameBytes = vectorization.privateBytes;
  code.remark = vectorization.remark;

  lowerLimitTests(entry);
  lowerLocalAtomics(entry);
  buildWorkItemLoops(entry, code.traits);
  compiler::checkValid(entry);
  runPasses(entry, machine.get(),
            "sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg");
  removeTraps(entry);
  forgetAlignment(entry);
  testBitsInPlace(entry);
  compiler::removeUnused(entry);
  code.object = compiler::emitCode(lowering.module(), *machine, asAssembly);
  return code;
}

}  // namespace cruller::backend::cpu
