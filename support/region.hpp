#pragma once

#include "support/numeric.hpp"

namespace cruller::transfer {

/// The size of a box of bytes.
struct Extent {
  uint64_t rowBytes = 0;
  uint64_t rows = 1;
  uint64_t slices = 1;

  [[nodiscard]] uint64_t bytes() const { return rowBytes * rows * slices; }
};

/// Where a box lies in memory. `start` is an address, or an offset in a memory object.
struct Surface {
  uint64_t start = 0;
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;

  static Surface packed(uint64_t start, const Extent& extent) {
    return {start, extent.rowBytes, extent.rowBytes * extent.rows};
  }

  /// The start saturates, so a range check refuses an origin that overflows.
  [[nodiscard]] Surface at(const Size3& origin) const {
    return {
        (Saturating(start) + origin[0] + Saturating(origin[1]) * rowPitch + Saturating(origin[2]) * slicePitch).value(),
        rowPitch, slicePitch};
  }
  [[nodiscard]] Surface plus(uint64_t bytes) const { return at({bytes, 0, 0}); }
  /// One past the last byte of a box that is not empty.
  [[nodiscard]] uint64_t end(const Extent& extent) const {
    return at({extent.rowBytes, extent.rows - 1, extent.slices - 1}).start;
  }
  [[nodiscard]] bool isPacked(const Extent& extent) const { return end(extent) == start + extent.bytes(); }
};

struct Copy {
  Surface destination;
  Surface source;
  Extent extent;
};

/// The same bytes in as few dimensions as they need: rows and slices that follow one another are merged.
Copy collapse(Copy copy);

/// Whether the two boxes of a copy within one piece of memory share a byte.
bool overlaps(const Copy& copy);

/// Streaming stores go past the cache, and need boxes that do not overlap.
enum class Stores : uint8_t { Cached, Streaming };

/// Copies between host addresses on this thread.
void copyOnHost(const Copy& copy, Stores stores = Stores::Cached);

/// Cuts a copy into pieces of at most a given size.
class Pieces {
 public:
  Pieces(const Copy& copy, uint64_t maxBytes);

  [[nodiscard]] uint64_t count() const { return volume(counts_); }
  [[nodiscard]] Copy operator[](uint64_t index) const;

 private:
  Copy whole_;
  Size3 piece_{};
  Size3 counts_{};
};

}  // namespace cruller::transfer
