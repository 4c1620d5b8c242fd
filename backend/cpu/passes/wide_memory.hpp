#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Whether lanes with such addresses need one access each, rather than one wide access and shuffles.
bool isScattered(const llvm::Instruction& access, Shape address);

/// Widens a load or store whose address or value differs between lanes. Returns what a load reads.
Parts widenAccess(WideBuilder& builder, llvm::Instruction& access, const Mask& mask);

}  // namespace cruller::backend::cpu
