#pragma once

#include <cstdint>
#include <string>

#include "support/numeric.hpp"

namespace cruller::test {

/// A kernel `k(global uint* out, global const uint* in, uint n, float zero, double minusZero)` with divergent control
/// flow, barriers, private arrays and mixed vector types. It has no races and no undefined behaviour, and rounds only
/// where IEEE 754 says how, so every device must give the same bits.
struct RandomKernel {
  static constexpr size_t kInputWords = 8192;
  static constexpr size_t kOutputWordsPerItem = 8;

  explicit RandomKernel(uint64_t seed);

  std::string source;
  Size3 global{};
  Size3 local{};
};

}  // namespace cruller::test
