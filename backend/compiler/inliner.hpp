#pragma once

#include <llvm/IR/Function.h>

namespace cruller::compiler {

inline constexpr unsigned kMaxKernelInstructions = 4'000'000;

/// Inlines every call in `function` that has a body, and the calls that this brings in. `define` is asked for the
/// body of each declaration, and returns whether it supplied one. Throws CompileError past kMaxKernelInstructions.
void inlineCalls(llvm::Function& function, llvm::function_ref<bool(llvm::Function&)> define);

}  // namespace cruller::compiler
