// The walk for GPUs. Whatever the alignment, memory is read and written 16 aligned bytes at a time: a misaligned
// source is shifted into place in registers, and only the ends of rows need narrower stores.

typedef struct {
  global uchar* destination;
  uint4 data;
  int begin;  // The bytes of `data` that belong to the row.
  int end;
} Chunk;

static uint misalignment(const global uchar* address) { return ALIGNMENT == 16 ? 0 : (uintptr_t)address & (16 - ALIGNMENT); }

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

static void store(Chunk chunk) {
  if (ALIGNMENT == 16 || chunk.end - chunk.begin == 16) {
    *(global uint4*)chunk.destination = chunk.data;
    return;
  }
#pragma unroll
  for (int word = 0; word < 16; word += 4) {
    const uint value = chunk.data[word / 4];
    if (chunk.begin <= word && word + 4 <= chunk.end) {
      *(global uint*)(chunk.destination + word) = value;
    } else if (ALIGNMENT == 1) {
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        if (chunk.begin <= word + byte && word + byte < chunk.end) chunk.destination[word + byte] = value >> (8 * byte);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(kCoalescedGroupSize, 1, 1))) void NAME(global uchar* destination,
                                                                                SOURCE_PARAMETER,
                                                                                const struct Walk walk) {
  // All the loads are in flight before the first store waits for one.
  Chunk chunks[kCoalescedChunksPerItem];
#pragma unroll
  for (int index = 0; index < kCoalescedChunksPerItem; ++index) {
    const ulong number = (get_group_id(0) * kCoalescedChunksPerItem + index) * kCoalescedGroupSize + get_local_id(0);
    const Place place = locate(&walk, number);
    global uchar* row = destination_row(destination, &walk, place);
    const long start = place.column * kCoalescedChunkBytes - misalignment(row);
    Chunk chunk = {row + start, 0, 0, number < walk.chunks ? 16 : 0};
    if (ALIGNMENT < 16) {
      chunk.begin = max(-start, 0L);
      chunk.end = min((long)walk.rowBytes - start, (long)chunk.end);
    }
    if (chunk.begin < chunk.end) {
#if FILLS
      chunk.data = *(const private uint4*)(source_row(SOURCE, &walk, place) + ((uintptr_t)chunk.destination & pattern.phaseMask));
#else
      chunk.data = load_shifted(source_row(SOURCE, &walk, place) + start, chunk.begin, chunk.end);
#endif
    }
    chunks[index] = chunk;
  }
#pragma unroll
  for (int index = 0; index < kCoalescedChunksPerItem; ++index) {
    if (chunks[index].begin < chunks[index].end) store(chunks[index]);
  }
}
