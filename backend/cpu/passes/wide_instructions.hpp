#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Emits the widened form of any instruction but a phi or a terminator.
Wide widenInstruction(WideBuilder& builder, llvm::Instruction& instruction, const Mask& mask);

}  // namespace cruller::backend::cpu
