#pragma once

#include <cstddef>

namespace cruller {

/// Host memory aligned for any OpenCL type, on huge pages when it is large. Null when there is none to be had.
void* allocateHostPages(size_t bytes);
void freeHostPages(void* memory, size_t bytes);

}  // namespace cruller
