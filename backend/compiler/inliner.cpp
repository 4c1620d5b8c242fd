#include "backend/compiler/inliner.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "backend/compiler/ir_tools.hpp"
#include "support/text.hpp"

namespace cruller::compiler {

using namespace llvm;

void inlineCalls(Function& function, function_ref<bool(Function&)> admit) {
  // Last call first: inlining splits the block at the call, and that way each instruction is moved only once.
  const SmallVector<CallInst*> calls = collect<CallInst>(function);
  SmallVector<WeakVH> pending(calls.begin(), calls.end());
  DenseMap<Function*, unsigned> sizes;  // Zero for those that stay calls.
  uint64_t total = function.getInstructionCount();
  while (!pending.empty()) {
    auto* call = dyn_cast_or_null<CallInst>(pending.pop_back_val());
    auto* callee = call != nullptr ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (callee == nullptr) continue;
    const auto [size, isNew] = sizes.try_emplace(callee);
    if (isNew && admit(*callee)) size->second = callee->getInstructionCount();
    if (size->second == 0) continue;
    total += size->second;
    if (total > kMaxKernelInstructions) {
      throw CompileError(format("with its calls inlined it has more than {} instructions", kMaxKernelInstructions));
    }
    // The inliner leaves out what a constant argument makes unreachable, such as other image formats.
    for (Use& argument : call->args()) {
      auto* instruction = dyn_cast<Instruction>(argument.get());
      if (Value* simpler = instruction ? simplifyInstruction(instruction, function.getDataLayout()) : nullptr) {
        argument.set(simpler);
      }
    }
    InlineFunctionInfo info;
    if (const InlineResult result = InlineFunction(*call, info, false, nullptr, false); !result.isSuccess()) {
      throw CompileError(format("cannot inline {}: {}", callee->getName().str(), result.getFailureReason()));
    }
    pending.append(info.InlinedCallSites.begin(), info.InlinedCallSites.end());
  }
}

}  // namespace cruller::compiler
