#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Lanes that update one place combine their operands and update it once. Others go in turn.
Parts widenAtomic(WideBuilder& builder, llvm::AtomicRMWInst& update, const Mask& mask);

}  // namespace cruller::backend::cpu
