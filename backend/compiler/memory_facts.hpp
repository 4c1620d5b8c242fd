#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

namespace cruller::compiler {

/// A pointer that a kernel starts from: an argument, or a `local` variable.
struct MemoryRoot {
  llvm::WeakTrackingVH pointer;
  bool isDisjoint;  ///< From every other root.
  bool isReadOnly;
};

/// Marks accesses through different disjoint roots as not aliasing, and loads from memory that nothing writes as
/// invariant. Unlike `noalias` on a parameter, this leaves barriers able to order the accesses.
void annotateAccesses(llvm::Function& function, llvm::ArrayRef<MemoryRoot> roots);

}  // namespace cruller::compiler
