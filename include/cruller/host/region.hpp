#pragma once
// Rectangles and boxes, and the bounds checks on them.

#include <array>
#include <ostream>

#include "cruller/host/error.hpp"

namespace cruller::host {

/// A row, a rectangle or a box: in bytes along x for a buffer, and in pixels for an image.
struct Extent {
  size_t width = 0;
  size_t height = 1;
  size_t depth = 1;

  [[nodiscard]] std::array<size_t, 3> array() const { return {width, height, depth}; }
  [[nodiscard]] bool empty() const { return width == 0 || height == 0 || depth == 0; }
  /// One work-item for each element, in three dimensions.
  [[nodiscard]] cl::NDRange range() const { return {width, height, depth}; }

  friend bool operator==(const Extent&, const Extent&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Extent& extent) {
    return out << extent.width << 'x' << extent.height << 'x' << extent.depth;
  }
};

using Origin = std::array<size_t, 3>;

/// Where a rectangle or box lies in linear memory. `origin[0]` and the pitches are in bytes; a pitch of 0 means packed.
struct Layout {
  Origin origin{};
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

namespace detail {

inline size_t multiplyAdd(size_t a, size_t b, size_t c = 0) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result), CL_INVALID_VALUE,
          "a size or an offset overflows");
  return result;
}

inline size_t bytesIn(const Extent& size, size_t elementBytes) {
  return multiplyAdd(multiplyAdd(size.width, size.height), multiplyAdd(size.depth, elementBytes));
}

inline void requireRange(size_t offset, size_t bytes, size_t capacity, const char* place) {
  require(offset <= capacity && bytes <= capacity - offset, CL_INVALID_VALUE, bytes, " bytes at offset ", offset,
          " do not fit in ", place, " of ", capacity, " bytes");
}

/// A box that is not empty, with its pitches filled in, known to fit in `capacity` bytes.
struct PlacedBox : Layout {
  PlacedBox(const Extent& box, const Layout& layout, size_t capacity, const char* place) : Layout(layout) {
    if (rowPitch == 0) rowPitch = box.width;
    require(rowPitch >= box.width, CL_INVALID_VALUE, "the row pitch in ", place, " is ", rowPitch,
            ", less than the width of ", box.width, " bytes");
    const size_t leastSlice = multiplyAdd(rowPitch, box.height);
    if (slicePitch == 0) slicePitch = leastSlice;
    require(slicePitch >= leastSlice && slicePitch % rowPitch == 0, CL_INVALID_VALUE, "the slice pitch in ", place,
            " is ", slicePitch, "; it must be a multiple of the row pitch, and at least ", leastSlice);
    start = offsetOf(origin);
    bytes = offsetOf({box.width, box.height - 1, box.depth - 1});
    requireRange(start, bytes, capacity, place);
  }

  size_t start;
  size_t bytes;  ///< From the first to the last, with the gaps.

  [[nodiscard]] size_t offsetOf(const Origin& at) const {
    return multiplyAdd(at[2], slicePitch, multiplyAdd(at[1], rowPitch, at[0]));
  }
};

}  // namespace detail
}  // namespace cruller::host
