#pragma once

#include "benchmark/case.hpp"

namespace cruller::bench {

/// Plain streaming loops that use no driver's copy path: kernels on a GPU, and host threads for a CPU.
std::vector<Case> ceilingCases(bool isGpu, size_t bytes);

}  // namespace cruller::bench
