#pragma once

#include <llvm/IR/Function.h>

#include "backend/cpu/entry_point.hpp"

namespace cruller::backend::cpu {

/// Turns the code of one vector of work-items into that of a whole tile.
///
/// The code is cut at barriers into regions, and each region gets its own loop over the tile. A value that outlives a
/// barrier is recomputed after it if it follows cheaply from ids and arguments, and otherwise waits in the vector's
/// frame. `traits` gives the lanes, the axis and the bytes of the frame already in use; its frame is updated.
void buildWorkItemLoops(llvm::Function& entry, CodeTraits& traits);

}  // namespace cruller::backend::cpu
