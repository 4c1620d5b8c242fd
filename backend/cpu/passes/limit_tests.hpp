#pragma once
// Lowers compiler::primitive::kMayReach, which bounds checks ask before they look at each work-item.

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

bool isLimitTest(const llvm::Value& value);

/// One answer for all the lanes. Strided values need no vector for it.
llvm::Value* widenLimitTest(WideBuilder& builder, llvm::Instruction& test, const Mask& mask);

/// For code that has stayed scalar.
void lowerLimitTests(llvm::Function& function);

}  // namespace cruller::backend::cpu
