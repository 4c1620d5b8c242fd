#pragma once

#include "support/numeric.hpp"

namespace cruller {

inline constexpr size_t kHugePageBytes = 2 * kMiB;

/// Host memory aligned for any OpenCL type, and to a huge page if it fills one. Null when there is none to be had.
void* allocateHostPages(size_t bytes);
void freeHostPages(void* memory, size_t bytes);

}  // namespace cruller
