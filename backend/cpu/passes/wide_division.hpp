#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Widens one part of an integer division or remainder. No processor divides vectors of integers, so it mostly goes
/// through floating point, and is exact.
llvm::Value* widenDivision(WideBuilder& builder, llvm::BinaryOperator& division, llvm::Value* dividend,
                           llvm::Value* divisor, const Mask& mask);

}  // namespace cruller::backend::cpu
