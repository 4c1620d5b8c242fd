// What the internal kernels share with the host. This file is both C++ and OpenCL C.
#ifndef CRULLER_KERNELS_INTERNAL_TRANSFER_H
#define CRULLER_KERNELS_INTERNAL_TRANSFER_H

#ifdef __cplusplus
namespace cruller::transfer {
#endif

// Each row is cut into chunks at aligned addresses of the destination, and the chunks of all rows are numbered in
// order. One launch moves at most kMaxWalkBytes, so that a GPU can count in 32 bits.
enum { kMaxWalkBytes = 1 << 30 };
struct Walk {
  unsigned long destinationRowPitch;
  unsigned long destinationSlicePitch;
  unsigned long sourceRowPitch;
  unsigned long sourceSlicePitch;
  unsigned int chunks;
  unsigned int chunksPerRow;
  unsigned int chunksPerRowInverse;  // floor((2^32 - 1) / chunksPerRow)
  unsigned int rows;
  unsigned int rowsInverse;
  int rowBytes;

  // Where work-items cooperate, the counts above describe only the first part of the rows.
  unsigned long destinationPartPitch;
  unsigned long sourcePartPitch;
  unsigned int allRows;
  unsigned int leadMask;       // A row's first chunk is at its address without these bits.
  unsigned int hasRaggedRows;  // They have gaps between them, and begin or end inside a memory sector.
  unsigned int endChunks;      // If not zero, the first and last lines of the rows are numbered first, and apart.
  unsigned int zero;           // To make a value wait for another.

  // Where each works alone.
  unsigned int chunksPerItem;
  unsigned int cachedItems;  // Of every kCachePeriod work-items. The others write past the cache.
};

// Where work-items cooperate, a chunk is one wide access.
enum { kCoalescedChunkBytes = 16, kCoalescedParts = 2, kCoalescedGroupSize = 256 };
// A GPU reads and writes its memory in sectors, and caches it in lines.
enum { kSectorBytes = 32, kCoalescedLineBytes = 128 };
enum { kEndChunksPerRow = 2 * kCoalescedLineBytes / kCoalescedChunkBytes };
// Where each works alone, a chunk is a run of cache lines.
enum { kSpanChunkBytes = 65536, kLineBytes = 64, kCachePeriod = 16 };
// How far a streamed copy prefetches, and the least that repays a call to the C library.
enum { kLeadBytes = 8192, kMinLibraryBytes = 8192 };

// The C library copies long runs with a string instruction, which some AMD processors run at a tenth of its speed if
// the destination is just ahead of the source within a page.
static inline bool stallsStringMove(unsigned long destination, unsigned long source) {
  const unsigned long lead = (destination - source) % 4096;
  return lead > 0 && lead < kLineBytes;
}

// A fill writes bytes[a % kPatternPeriod] at address a. The bytes run on for a line, so any line is one load.
enum { kPatternPeriod = 128 };
struct __attribute__((aligned(16))) Pattern {
  unsigned char bytes[(int)kPatternPeriod + kLineBytes];
  unsigned int phaseMask;  // The address bits that the pattern depends on.
};

#ifdef __cplusplus
}  // namespace cruller::transfer
#endif

#endif
