#pragma once
// The functions that builtins leave for the compiler to lower. KernelLowering does so for every back end.

#include <llvm/ADT/StringRef.h>

namespace cruller::compiler::primitive {

inline constexpr llvm::StringLiteral kLaunch = "__cruller_launch";
inline constexpr llvm::StringLiteral kNarrowIds = "__cruller_narrow_ids";
inline constexpr llvm::StringLiteral kNarrowOffsets = "__cruller_narrow_offsets";
/// `local char* ()`: the work-group's block of local memory.
inline constexpr llvm::StringLiteral kLocalMemory = "__cruller_local_memory";

/// `local char* (uint offset)`: stands for one `local` variable or argument until accesses have been told apart.
inline constexpr llvm::StringLiteral kLocalVariable = "__cruller_local_variable";

/// `bool (value, limit)`, with 32 or 64 after the name. True if the value is at least the limit, and perhaps also if
/// only a neighbouring work-item's is. Each back end lowers this one itself.
inline constexpr llvm::StringLiteral kMayReach = "__cruller_may_reach_";

}  // namespace cruller::compiler::primitive
