#pragma once

#include <llvm/IR/Function.h>

namespace cruller::backend::cpu {

/// Moves private arrays from the stack into the frame, with a copy for each lane, and returns the bytes that they take.
/// Where possible the copies are interleaved element by element, so that lanes using one index make one wide access.
uint64_t placePrivateMemory(llvm::Function& function, unsigned lanes);

}  // namespace cruller::backend::cpu
