#pragma once

#include "backend/compiler/spirv/scope.hpp"

namespace cruller::compiler::spirv {

// Each emits an instruction of its kind and returns the result, or returns nothing for any other kind.

/// Arithmetic, conversions, composites and memory: what LLVM has instructions for.
std::optional<llvm::Value*> translateOperation(Scope& scope, const Instruction& instruction);
/// Extended instructions, atomics, barriers, group operations and images: what the builtin library has.
std::optional<llvm::Value*> translateBuiltin(Scope& scope, const Instruction& instruction);

/// The value of an Input variable that is decorated as a built-in.
llvm::Value* readBuiltInVariable(Scope& scope, const Instruction& variable);

/// "_rtz" and so on.
const char* roundingSuffix(uint32_t mode);

}  // namespace cruller::compiler::spirv
