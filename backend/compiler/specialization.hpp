#pragma once

#include <cstdint>
#include <vector>

namespace cruller::compiler {

/// Facts about a launch that machine code may assume. Most kernels only ever see one set.
struct Specialization {
  /// No two memory arguments overlap, and nothing else changes them during the launch.
  bool disjointArguments = false;
  /// Every global id and size is below kNarrowLimit.
  bool narrowIds = false;
  /// Every piece of memory that the kernel can reach is smaller than kNarrowLimit.
  bool narrowOffsets = false;
  /// Every pointer argument is a multiple of kAlignment, so neighbouring accesses may become one wide one.
  bool alignedArguments = false;
  /// The format of each image argument and the bits of each sampler argument, in argument order.
  std::vector<uint32_t> imageConstants;

  static constexpr uint64_t kNarrowLimit = (uint64_t{1} << 31) - (1 << 16);
  static constexpr uint64_t kAlignment = 16;

  bool operator==(const Specialization&) const = default;
  static void fields(auto& self, auto& archive) {
    archive(self.disjointArguments, self.narrowIds, self.narrowOffsets, self.alignedArguments, self.imageConstants);
  }
};

}  // namespace cruller::compiler
