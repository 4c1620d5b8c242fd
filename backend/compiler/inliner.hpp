#pragma once

#include <llvm/IR/Function.h>

namespace cruller::compiler {

inline constexpr unsigned kMaxKernelInstructions = 4'000'000;

/// Inlines the calls in `function`, and the calls that this brings in. `admit` is asked once about each callee; it
/// may supply a body, and returns whether to inline it. Throws CompileError past kMaxKernelInstructions.
void inlineCalls(llvm::Function& function, llvm::function_ref<bool(llvm::Function&)> admit);

}  // namespace cruller::compiler
