#pragma once

#include <llvm/IR/Function.h>

namespace cruller::backend::cpu {

/// LLVM narrows a value before it tests its low bits. That is free for a scalar, but takes shuffles for a vector, so
/// this tests vectors at their own width. It must follow the last instcombine.
void testBitsInPlace(llvm::Function& function);

}  // namespace cruller::backend::cpu
