#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Whether lanes this far apart are served by one wide access and shuffles, rather than one access each.
bool isContiguous(const llvm::Instruction& access, int64_t stride);

/// Widens a load or store whose address or value differs between lanes. Returns what a load reads.
Parts widenAccess(WideBuilder& builder, llvm::Instruction& access, const Mask& mask);

Parts widenAtomic(WideBuilder& builder, llvm::AtomicRMWInst& update, const Mask& mask);

}  // namespace cruller::backend::cpu
