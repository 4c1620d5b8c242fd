#pragma once
// Between values as memory holds them, one lane's after another's, and a vector of lanes for each of their elements.

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// `whole` has the same number of elements for each lane. Gives that many parts.
Parts deinterleave(WideBuilder& builder, llvm::Value* whole);

llvm::Value* interleave(WideBuilder& builder, const Parts& parts);

}  // namespace cruller::backend::cpu
