#include "support/region.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/internal/transfer.h"
#include "support/processor.hpp"

namespace cruller::transfer {
namespace {

// The ends of a row go through the cache, and in shorter rows those are too many.
constexpr uint64_t kMinStreamedRowBytes = 16 * kCacheLineBytes;

void streamRow(std::byte* to, const std::byte* from, size_t bytes) {
  const size_t begin = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % kCacheLineBytes);
  const size_t end = bytes - ((bytes - begin) % kCacheLineBytes);
  std::memcpy(to, from, begin);
  streamAligned(to + begin, from + begin, end - begin);
  std::memcpy(to + end, from + end, bytes - end);
}

template <typename Move>
void forEachRow(const Copy& copy, Move move) {
  const auto [to, from, extent] = copy;  // Not references: a store of bytes might change those.
  for (uint64_t slice = 0; slice < extent.slices; ++slice) {
    for (uint64_t row = 0; row < extent.rows; ++row) {
      move(std::bit_cast<std::byte*>(to.start + (slice * to.slicePitch) + (row * to.rowPitch)),
           std::bit_cast<const std::byte*>(from.start + (slice * from.slicePitch) + (row * from.rowPitch)),
           extent.rowBytes);
    }
  }
}

/// Rows of `kBytes` to twice that, as two moves that may overlap: a call for each row would cost several times more.
template <size_t kBytes>
void moveShortRow(std::byte* to, const std::byte* from, size_t bytes) {
  std::array<std::byte, kBytes> head;
  std::array<std::byte, kBytes> tail;
  std::memcpy(head.data(), from, kBytes);
  std::memcpy(tail.data(), from + bytes - kBytes, kBytes);
  std::memcpy(to, head.data(), kBytes);
  std::memcpy(to + bytes - kBytes, tail.data(), kBytes);
}

void moveLongRow(std::byte* to, const std::byte* from, size_t bytes) {
  constexpr size_t kBelowStringMove = 2 * kKiB;
  const auto destination = std::bit_cast<uint64_t>(to);
  const auto source = std::bit_cast<uint64_t>(from);
  const bool overwritesSource = destination - source < bytes;
  const size_t step = stallsStringMove(destination, source) && !overwritesSource ? kBelowStringMove : bytes;
  for (size_t at = 0; at < bytes; at += step) std::memmove(to + at, from + at, std::min(step, bytes - at));
}

template <size_t kBytes = 1>
void moveRows(const Copy& copy) {
  if constexpr (kBytes > kCacheLineBytes) {
    forEachRow(copy, [](auto... row) { moveLongRow(row...); });
  } else if (copy.extent.rowBytes < 2 * kBytes) {
    forEachRow(copy, [](auto... row) { moveShortRow<kBytes>(row...); });
  } else {
    moveRows<2 * kBytes>(copy);
  }
}

/// Packs them into long ones on the way to a packed destination.
void streamShortRows(const Copy& copy) {
  alignas(kCacheLineBytes) std::array<std::byte, 8 * kKiB> relay;
  const Pieces pieces(copy, relay.size());
  for (uint64_t index = 0; index < pieces.count(); ++index) {
    const auto [to, from, extent] = pieces[index];
    moveRows({Surface::packed(reinterpret_cast<uint64_t>(relay.data()), extent), from, extent});
    streamRow(std::bit_cast<std::byte*>(to.start), relay.data(), extent.bytes());
  }
}

}  // namespace

Copy collapse(Copy copy) {
  Extent& extent = copy.extent;
  Surface& to = copy.destination;
  Surface& from = copy.source;
  const auto dropSlices = [&] {
    to.rowPitch = to.slicePitch;
    from.rowPitch = from.slicePitch;
    extent = {extent.rowBytes, extent.slices, 1};
  };
  if (to.slicePitch == to.rowPitch * extent.rows && from.slicePitch == from.rowPitch * extent.rows) {
    extent = {extent.rowBytes, extent.rows * extent.slices, 1};
  }
  if (extent.rows == 1) dropSlices();
  while (extent.rows > 1 && to.rowPitch == extent.rowBytes && from.rowPitch == extent.rowBytes) {
    extent.rowBytes *= extent.rows;
    dropSlices();
  }
  if (extent.slices == 1) to.slicePitch = from.slicePitch = 0;
  if (extent.rows == 1) to.rowPitch = from.rowPitch = 0;
  return copy;
}

bool overlaps(const Copy& copy) {
  const Extent& extent = copy.extent;
  if (copy.destination.end(extent) <= copy.source.start || copy.source.end(extent) <= copy.destination.start)
    return false;
  // Rows of each box come in rising order, so one merging pass finds any that meet.
  const auto rowStart = [&](const Surface& surface, uint64_t row) {
    return surface.at({0, row % extent.rows, row / extent.rows}).start;
  };
  const uint64_t rows = extent.rows * extent.slices;
  for (uint64_t to = 0, from = 0; to < rows && from < rows;) {
    const uint64_t written = rowStart(copy.destination, to);
    const uint64_t read = rowStart(copy.source, from);
    if (std::max(written, read) - std::min(written, read) < extent.rowBytes) return true;
    ++(written < read ? to : from);
  }
  return false;
}

void copyOnHost(const Copy& copy, Stores stores) {
  if (copy.extent.bytes() == 0) return;
  const Copy flat = collapse(copy);
  const auto& [to, from, extent] = flat;
  const bool isPacked = to.isPacked(extent);
  if (stores == Stores::Cached || (extent.rowBytes < kMinStreamedRowBytes && !isPacked)) {
    moveRows(flat);
    return;
  }
  if (isPacked && (to.start | extent.rowBytes) % kStreamingStoreBytes == 0) {
    forEachRow(flat, [](auto... row) { streamAligned(row...); });
  } else if (extent.rowBytes >= kMinStreamedRowBytes) {
    forEachRow(flat, streamRow);
  } else {
    streamShortRows(flat);
  }
  drainStreamingStores();
}

Pieces::Pieces(const Copy& copy, uint64_t maxBytes) : whole_(collapse(copy)) {
  const Size3 size{whole_.extent.rowBytes, whole_.extent.rows, whole_.extent.slices};
  for (size_t axis = 0; axis < 3; ++axis) {
    piece_[axis] = std::clamp<uint64_t>(maxBytes, 1, size[axis]);
    counts_[axis] = divideUp(size[axis], piece_[axis]);
    maxBytes /= size[axis];
  }
}

Copy Pieces::operator[](uint64_t index) const {
  const Size3 origin{index % counts_[0] * piece_[0], index / counts_[0] % counts_[1] * piece_[1],
                     index / counts_[0] / counts_[1] * piece_[2]};
  const Extent& all = whole_.extent;
  return {whole_.destination.at(origin),
          whole_.source.at(origin),
          {std::min(piece_[0], all.rowBytes - origin[0]), std::min(piece_[1], all.rows - origin[1]),
           std::min(piece_[2], all.slices - origin[2])}};
}

}  // namespace cruller::transfer
