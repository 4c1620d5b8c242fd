#pragma once

#include <llvm/IR/Module.h>

#include "backend/compiler/build.hpp"
#include "backend/compiler/spirv/binary.hpp"

namespace cruller::compiler::spirv {

/// Fills an empty module with the IR that Clang would have made from the same program. Throws CompileError.
void read(std::span<const Instruction> source, const SpecializationConstants& constants, const Options& options,
          llvm::Module& module);

}  // namespace cruller::compiler::spirv
