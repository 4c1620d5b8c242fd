#pragma once
// Accesses that are scattered across lanes but side by side within each, such as the fields of one record. Merged into
// one access of a vector, they need a transposition in place of a gather each. All of this assumes
// Specialization::narrowOffsets.

#include "backend/compiler/loop_analyses.hpp"
#include "backend/cpu/passes/shapes.hpp"

namespace cruller::backend::cpu {

inline constexpr unsigned kMaxMergedBytes = 32;
inline constexpr unsigned kMaxMergedAccesses = 16;

unsigned accessedBytes(const llvm::Instruction& access);

/// Whether this is a load or store that is neither atomic nor volatile.
bool isPlainAccess(const llvm::Instruction& instruction);

/// Whether this is a plain load or store of a number or two, in global or local memory.
bool isMergeable(const llvm::Instruction& instruction);

/// An address as a base, and a distance from it in 32 bits. No object is larger, so an index that may wrap blurs
/// nothing.
struct NarrowAddress {
  const llvm::SCEV* base;
  const llvm::SCEV* offset;
};
NarrowAddress narrowAddressOf(llvm::Instruction& access, llvm::ScalarEvolution& evolution);

/// Whether a mergeable access and another load or store are known to be in different objects.
bool areInDifferentObjects(const llvm::Instruction& mergeable, const llvm::Instruction& other);

/// Returns whether it merged any.
bool mergeNeighbours(llvm::Function& function, llvm::TargetMachine& machine, const Shapes& shapes);

}  // namespace cruller::backend::cpu
