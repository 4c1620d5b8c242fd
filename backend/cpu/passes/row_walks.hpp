#pragma once
// Loops in which each work-item walks along a row of its own. Across lanes every step is a gather; but several steps
// of one lane are neighbours, and can be merged.

#include <llvm/ADT/SmallPtrSet.h>

#include "backend/cpu/passes/shapes.hpp"

namespace llvm {
class TargetMachine;
}

namespace cruller::backend::cpu {

struct RowWalks {
  /// Loads and stores that move on by one element in each iteration, and may be merged with their successors.
  llvm::SmallPtrSet<const llvm::Instruction*, 8> accesses;
  /// Loops, of one block each, that only turn rows into rows. LLVM vectorises those within a work-item.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> maps;

  [[nodiscard]] bool isWorthMerging(const llvm::Instruction& access, const Shapes& shapes) const;
};

/// Assumes Specialization::narrowOffsets.
RowWalks findRowWalks(llvm::Function& function, llvm::TargetMachine& machine);

/// Unrolls the loops of those walks that are worth it, for mergeNeighbours. Control flow must be normalised before,
/// and again after if this returns true.
bool unrollRowWalks(llvm::Function& function, llvm::TargetMachine& machine, const RowWalks& walks,
                    const Shapes& shapes);

}  // namespace cruller::backend::cpu
