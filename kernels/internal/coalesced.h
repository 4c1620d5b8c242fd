// The walk for GPUs. Whatever the alignment, memory is read and written 16 aligned bytes at a time: a misaligned
// source is shifted into place in registers, and only the ends of rows need narrower stores.

typedef struct {
  global uchar* destination;
  uint4 data;
  int begin;  // The bytes of `data` that belong to the row.
  int end;
} Chunk;

static uint misalignment(const global uchar* address) {
  return ALIGNMENT == 16 ? 0 : (uintptr_t)address & (16 - ALIGNMENT);
}

// Reads only aligned blocks that hold a wanted byte, so it never touches another page.
static uint4 load_shifted(const global uchar* source, int begin, int end) {
  const int shift = misalignment(source);
  const global uint4* aligned = (const global uint4*)(source - shift);
  uint8 window = 0;
  if (shift + begin < 16) window.lo = aligned[0];
  if (shift + end > 16) window.hi = aligned[1];
  if (shift & 8) window = window.s23456701;
  if (shift & 4) window = window.s12345670;
  if (ALIGNMENT >= 4) return window.lo;
  return convert_uint4(upsample(window.s1234, window.lo) >> (ulong)(8 * (shift & 3)));
}

// Stores the bytes of one word that lie in the row. A word that is wholly inside is stored elsewhere.
static void store_ragged_word(Chunk chunk, int at) {
  const uint2 pair = at & 8 ? chunk.data.hi : chunk.data.lo;
  const uint value = at & 4 ? pair.y : pair.x;
#pragma unroll
  for (int byte = 0; byte < 4; ++byte) {
    if ((uint)(at + byte - chunk.begin) < chunk.end - chunk.begin) chunk.destination[at + byte] = value >> (8 * byte);
  }
}

static void store(Chunk chunk) {
  if (ALIGNMENT == 16 || chunk.end - chunk.begin == 16) {
    *(global uint4*)chunk.destination = chunk.data;
    return;
  }
#pragma unroll
  for (int at = 0; at < 16; at += 4) {
    if (chunk.begin <= at && at + 4 <= chunk.end) *(global uint*)(chunk.destination + at) = chunk.data[at / 4];
  }
  if (ALIGNMENT == 1 && chunk.begin % 4 != 0) store_ragged_word(chunk, chunk.begin & 12);
  if (ALIGNMENT == 1 && chunk.end % 4 != 0) store_ragged_word(chunk, chunk.end & 12);
}

kernel __attribute__((reqd_work_group_size(kCoalescedGroupSize, 1, 1))) void NAME(global uchar* destination,
                                                                                  SOURCE_PARAMETER,
                                                                                  const struct Walk walk) {
  const uint first = (uint)get_group_id(0) * (kCoalescedChunksPerItem * kCoalescedGroupSize) + (uint)get_local_id(0);
#if FILLS
  // A longer pattern than a chunk fills only single rows, where a work-item's chunks are whole periods apart.
  const uint phase = ((uintptr_t)destination + first * kCoalescedChunkBytes) & pattern.phaseMask;
  const uint4 filling = *(const private uint4*)(source_row(SOURCE, &walk, (Place){0}) + phase);
#endif
  // All the loads are in flight before the first store waits for one.
  Chunk chunks[kCoalescedChunksPerItem];
#pragma unroll
  for (int index = 0; index < kCoalescedChunksPerItem; ++index) {
    const uint number = first + index * kCoalescedGroupSize;
    const Place place = locate(&walk, number);
    global uchar* row = destination_row(destination, &walk, place);
    const int start = place.column * kCoalescedChunkBytes - misalignment(row);
    Chunk chunk = {row + start, 0, 0, number < walk.chunks ? 16 : 0};
    if (ALIGNMENT < 16) {
      chunk.begin = max(-start, 0);
      chunk.end = min(walk.rowBytes - start, chunk.end);
    }
    // Writing part of a word is slow unless a read has brought it into the cache.
    const bool isEdge = place.column == 0 || place.column + 2 >= walk.chunksPerRow;
    if (DIMENSIONS >= 2 && walk.hasRaggedRows && isEdge && chunk.begin < chunk.end) {
      (void)*(volatile global uchar*)(chunk.destination + chunk.begin);
    }
#if FILLS
    chunk.data = filling;
#else
    if (chunk.begin < chunk.end)
      chunk.data = load_shifted(source_row(SOURCE, &walk, place) + start, chunk.begin, chunk.end);
#endif
    chunks[index] = chunk;
  }
#pragma unroll
  for (int index = 0; index < kCoalescedChunksPerItem; ++index) {
    if (chunks[index].begin < chunks[index].end) store(chunks[index]);
  }
}
