#include "src/transfer/planner.hpp"

#include <algorithm>
#include <numeric>

namespace cruller::transfer {
namespace {

// Longer rows lose little to a few idle work-items at their ends.
constexpr uint64_t kLongRowBytes = 256;
constexpr uint64_t kMinEndsFirstRowBytes = 3 * kCoalescedLineBytes;
constexpr uint64_t kManyRows = 4096;
constexpr uint64_t kRowsPerSliceStart = 12;  // What starting a slice costs a copy engine.
constexpr uint64_t kClosePitch = 112;

InternalKernel copyPath(const Extent& extent, Side destination, Side source) {
  using enum InternalKernel;
  const bool isFlat = extent.slices == 1;
  if (destination == Side::Image && source == Side::Image) return CopyImageUnaligned;
  if (destination == Side::Image) return isFlat ? BufferToImage2DUnaligned : BufferToImage3DUnaligned;
  if (source == Side::Image) return isFlat ? ImageToBuffer2DUnaligned : ImageToBuffer3DUnaligned;
  return isFlat && extent.rows == 1 ? CopyBufferUnaligned : CopyBufferRectUnaligned;
}

/// The start, and the pitches that matter, combined: its low zero bits are the alignment that they share.
uint64_t addressBits(const Surface& surface, const Extent& extent) {
  return surface.start | (extent.rows > 1 ? surface.rowPitch : 0) | (extent.slices > 1 ? surface.slicePitch : 0);
}

/// Lines written past the cache cost less once a transfer would push its own data out. As much as will stay there
/// still goes through it: the two paths then work side by side, and the next kernel finds some of its input near.
/// But a source that fills the cache by itself leaves no room for any.
unsigned cachedItems(uint64_t writtenBytes, uint64_t readBytes, const backend::Capabilities& device) {
  // A virtual machine may report the cache of a whole socket while it has a few of its cores.
  const uint64_t room = std::min<uint64_t>(device.cacheBytes, std::max(8U, device.computeUnits) * 4 * kMiB) / 4 * 3;
  return readBytes >= room ? 0 : std::min<uint64_t>(kCachePeriod, kCachePeriod * room / (writtenBytes + readBytes));
}

/// Gives each part a row of its own. The rows overlap a little, so a few bytes are written twice, with the same value.
Copy cutIntoRows(Copy row) {
  const uint64_t pitch = row.extent.rowBytes / kCoalescedParts / kPatternPeriod * kPatternPeriod;
  if (pitch == 0) return row;
  row.destination.rowPitch = row.source.rowPitch = pitch;
  row.extent = {row.extent.rowBytes - ((kCoalescedParts - 1) * pitch), kCoalescedParts, 1};
  return row;
}

void planCoalescedWalk(Walk& walk, const Copy& piece, unsigned alignment, bool fills) {
  const auto& [to, from, extent] = piece;
  const bool splitsSectors = (addressBits(to, extent) | extent.rowBytes) % kSectorBytes != 0;
  walk.hasRaggedRows = splitsSectors && to.rowPitch > extent.rowBytes ? 1 : 0;
  // Ragged ends have to be read. Scattered among a fill's writes, each read would make the memory turn around twice.
  const bool takesEndsFirst = fills && walk.hasRaggedRows != 0 && extent.rowBytes >= kMinEndsFirstRowBytes;

  // Numbering from the start of a sector keeps two warps from sharing one.
  const uint64_t pitches = to.rowPitch | to.slicePitch;
  uint64_t unit = kCoalescedChunkBytes;
  if (pitches % kSectorBytes == 0 || extent.rowBytes >= kLongRowBytes) unit = kSectorBytes;
  if (takesEndsFirst) unit = kCoalescedLineBytes;
  // A row that starts inside a unit may end in one more.
  const uint64_t lead = pitches % unit == 0 ? to.start % unit : unit - alignment;
  walk.leadMask = unit - 1;
  walk.chunksPerRow = roundUp(lead + extent.rowBytes, unit) / kCoalescedChunkBytes;
  walk.chunksPerItem = 1;

  // After this many rows, both sides are aligned as they were.
  const uint64_t kept = takesEndsFirst ? unit : uint64_t{kCoalescedChunkBytes};
  const uint64_t period = kept / std::gcd(to.rowPitch | from.rowPitch, kept);
  walk.allRows = extent.rows;
  walk.rows = std::min(extent.rows, roundUp(divideUp(extent.rows, kCoalescedParts), period));
  walk.destinationPartPitch = walk.rows * to.rowPitch;
  walk.sourcePartPitch = walk.rows * from.rowPitch;

  if (!takesEndsFirst) return;
  walk.chunksPerRow -= kEndChunksPerRow;
  walk.endChunks = extent.slices * walk.rows * kEndChunksPerRow;
}

Plan::Launch planLaunch(Copy piece, InternalKernel kernel, unsigned cached, const backend::Capabilities& device) {
  if (device.coalescesAccesses && piece.extent.rows == 1) piece = cutIntoRows(piece);
  const auto& [to, from, extent] = piece;
  Plan::Launch plan{to.start, from.start, {}, 0, 1};
  Walk& walk = plan.walk;
  walk.rowBytes = static_cast<int>(extent.rowBytes);
  walk.destinationRowPitch = to.rowPitch;
  walk.destinationSlicePitch = to.slicePitch;
  walk.sourceRowPitch = from.rowPitch;
  walk.sourceSlicePitch = from.slicePitch;
  if (device.coalescesAccesses) {
    planCoalescedWalk(walk, piece, alignmentOf(kernel), fills(kernel));
    plan.groupSize = kCoalescedGroupSize;
  } else {
    walk.rows = extent.rows;
    walk.chunksPerRow = divideUp(extent.rowBytes, kSpanChunkBytes);
    walk.chunksPerItem = divideUp(kSpanChunkBytes, std::max<uint64_t>(extent.rowBytes, kLineBytes));
    walk.cachedItems = cached;
  }
  walk.chunks = walk.endChunks + (walk.chunksPerRow * walk.rows * extent.slices);
  walk.chunksPerRowInverse = UINT32_MAX / walk.chunksPerRow;
  walk.rowsInverse = UINT32_MAX / walk.rows;
  plan.groups = divideUp(walk.chunks, plan.groupSize * walk.chunksPerItem);
  return plan;
}

Plan plan(InternalKernel path, const Copy& copy, const backend::Capabilities& device) {
  const uint64_t multiple =
      addressBits(copy.destination, copy.extent) | addressBits(copy.source, copy.extent) | copy.extent.rowBytes;
  Plan plan{withAlignment(path, multiple), std::nullopt, {}};
  const Pieces pieces(copy, kMaxWalkBytes);
  const uint64_t bytes = copy.extent.bytes();
  const unsigned cached = cachedItems(bytes, fills(plan.kernel) ? 0 : bytes, device);
  for (uint64_t index = 0; index < pieces.count(); ++index) {
    plan.launches.push_back(planLaunch(pieces[index], plan.kernel, cached, device));
  }
  return plan;
}

}  // namespace

Plan planCopy(const Copy& copy, Side destination, Side source, const backend::Capabilities& device) {
  Plan planned = plan(copyPath(copy.extent, destination, source), copy, device);
  // Reading the ends of rows would cross the bus for nothing.
  for (Plan::Launch& launch : planned.launches) launch.walk.hasRaggedRows &= destination != Side::Host ? 1 : 0;
  return planned;
}

bool suitsCopyEngine(const Copy& flat, bool isUpload) {
  const Extent& extent = flat.extent;
  if (extent.rows == 1) return true;
  for (const Surface& side : {flat.destination, flat.source}) {
    if (side.rowPitch >= 2 * kGiB || side.slicePitch % side.rowPitch != 0) return false;
  }
  // An engine starts sooner, but takes a nanosecond or two for each row. A kernel gains where neighbouring rows cross
  // the bus together: any that are close when it reads them, but only those that it writes with one store each.
  // The engine is slower still where it has to write parts of sectors.
  const Surface& host = isUpload ? flat.source : flat.destination;
  const uint64_t rowsPerSector = isUpload ? divideUp(kSectorBytes, host.rowPitch) : 1;
  const uint64_t rows = (extent.rows + kRowsPerSliceStart) * extent.slices;
  if (rows * rowsPerSector < kManyRows || host.rowPitch > kClosePitch) return true;
  const bool storesWholeRows = extent.rowBytes == 4 ? host.start % 4 == 0 : (host.start | extent.rowBytes) % 16 == 0;
  return !isUpload && !(host.rowPitch == extent.rowBytes && extent.rowBytes <= kClosePitch / 2 && storesWholeRows);
}

Plan planFill(const Surface& destination, const Extent& extent, Side side, std::span<const std::byte> pattern,
              const backend::Capabilities& device) {
  const auto path = side == Side::Image ? InternalKernel::FillImageUnaligned : InternalKernel::FillBufferUnaligned;
  Plan fill = plan(path, {destination, destination, extent}, device);
  for (Plan::Launch& launch : fill.launches) launch.walk.sourceRowPitch = launch.walk.sourceSlicePitch = 0;
  Pattern& repeated = fill.pattern.emplace();
  const uint64_t mask = pattern.size() - 1;
  for (size_t index = 0; index < sizeof repeated.bytes; ++index) {
    repeated.bytes[index] = static_cast<unsigned char>(pattern[(index - destination.start) & mask]);
  }
  repeated.phaseMask = mask & ~uint64_t{kCoalescedChunkBytes - 1};
  return fill;
}

}  // namespace cruller::transfer
