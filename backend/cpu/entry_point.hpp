#pragma once
// The contract between generated code and the code that runs it.

#include <cstddef>
#include <cstdint>

#include "backend/abi.h"
#include "support/numeric.hpp"

namespace cruller::backend::cpu {

inline constexpr size_t kMaxGroupSize = 4096;
inline constexpr unsigned kMaxLanes = 64;
inline constexpr unsigned kSubGroupSize = abi::kCpuSubGroupSize;

/// The work-items of one call: a work-group, or any box of the range if the kernel cannot observe groups.
struct Tile {
  Size3 origin;  ///< The global id of its first work-item.
  Size3 extent;
  Size3 group;
  size_t localBytes;
  size_t scratchBytes;
};

using EntryPoint = void(const std::byte* arguments, const Tile* tile, std::byte* localMemory, std::byte* scratch);
enum EntryParameter : uint8_t { kArguments, kTile, kLocalMemory, kScratch };
inline constexpr const char* kEntryName = "cruller_entry";

/// What code may assume about the extents of its tiles.
struct TileShape {
  /// For x and y: the most lanes worth using, and whether the extent is a multiple of that.
  std::array<uint8_t, 2> maxLanes{1, 1};
  std::array<bool, 2> isMultiple{true, true};
  /// The tile is a work-group laid out along x, because its sub-groups span rows.
  bool isLinear = false;

  bool operator==(const TileShape&) const = default;
  static void fields(auto& self, auto& archive) { archive(self.maxLanes, self.isMultiple, self.isLinear); }
};

/// What running the code needs to know about it.
struct CodeTraits {
  uint32_t lanes = 1;  ///< Work-items that run as one vector.
  uint32_t axis = 0;   ///< The dimension in which they are adjacent.
  uint64_t frameBytes = 0;
  /// With barriers every vector needs a frame of scratch memory; without, they take turns in one.
  bool hasBarriers = false;
  uint64_t instructionsPerVector = 0;  ///< Zero when the code loops.

  static void fields(auto& self, auto& archive) {
    archive(self.lanes, self.axis, self.frameBytes, self.hasBarriers, self.instructionsPerVector);
  }
};

}  // namespace cruller::backend::cpu
