// The walk for GPUs. Whatever the alignment, memory is read and written 16 aligned bytes at a time: a misaligned
// source is shifted into place in registers, and only the ends of rows need narrower stores.
//
// Finding a chunk's place costs more than moving it. So the rows are cut into parts that are aligned alike, and a
// work-item moves the chunk at the same place in each.

// The bytes of a chunk that belong to its row.
typedef struct {
  int begin;
  int end;
} Span;

// Reads only aligned blocks that hold a wanted byte, so it never touches another page.
static uint4 load_shifted(const global uchar* source, int shift, Span span, bool exists) {
  const global uint4* aligned = (const global uint4*)(source - shift);
  uint8 window = 0;
  if (exists && (ALIGNMENT == 16 || shift + span.begin < 16)) window.lo = aligned[0];
  if (exists && shift + span.end > 16) window.hi = aligned[1];
  if (shift & 8) window = window.s23456701;
  if (shift & 4) window = window.s12345670;
  if (ALIGNMENT >= 4) return window.lo;
  return convert_uint4(upsample(window.s1234, window.lo) >> (ulong)(8 * (shift & 3)));
}

static uint word_holding(uint4 data, int byte) {
  const uint2 pair = byte & 8 ? data.hi : data.lo;
  return byte & 4 ? pair.y : pair.x;
}

// The stores grow from a byte to words, and shrink again.
static void store_span(global uchar* chunk, uint4 data, Span span) {
#pragma unroll
  for (int at = 0; at < 16; at += 4) {
    if ((span.begin <= at) & (at + 4 <= span.end)) *(global uint*)(chunk + at) = data[at / 4];
  }
  if (ALIGNMENT >= 4) return;
  const uint head = word_holding(data, span.begin), tail = word_holding(data, span.end);
  const int firstPair = (span.begin + 1) & ~1, lastWord = span.end & ~3;
  if (span.begin & 1) chunk[span.begin] = head >> (8 * span.begin);
  if ((firstPair & 2) && firstPair + 2 <= span.end) *(global ushort*)(chunk + firstPair) = head >> 16;
  if ((span.end & 2) && lastWord >= span.begin) *(global ushort*)(chunk + lastWord) = tail;
  if (span.end & 1) chunk[span.end - 1] = tail >> (8 * (span.end - 1));
}

// Writing part of a sector is slow unless the rest is in the cache, or on its way there. Returns a byte to wait for.
// A prefetch brings in more than a load does, but holds up none of the whole sectors that a fill mixes with the ends.
static uchar fetch(const struct Walk* walk, const global uchar* address) {
  if (!FILLS || walk->endChunks != 0) return *(const volatile global uchar*)address;
  __builtin_prefetch(address);
  return 0;
}

#define EACH_PART _Pragma("unroll") for (uint part = 0; part < kCoalescedParts; ++part)
#define PART_EXISTS (part == 0 || place.row + part * walk.rows < walk.allRows)
#define PART_DESTINATION (row + start + part * walk.destinationPartPitch)

kernel __attribute__((reqd_work_group_size(kCoalescedGroupSize, 1, 1))) void NAME(global uchar* destination,
                                                                                  SOURCE_PARAMETER,
                                                                                  const struct Walk walk) {
  const uint number = (uint)get_group_id(0) * kCoalescedGroupSize + (uint)get_local_id(0);
  const uint endChunks = FILLS && DIMENSIONS >= 2 ? walk.endChunks : 0;
  const bool isAtEnd = number < endChunks;
  const Place place = isAtEnd ? place_in_row(&walk, number / kEndChunksPerRow, number % kEndChunksPerRow)
                              : locate(&walk, number - endChunks);
  global uchar* row = destination_row(destination, &walk, place);
  const int lead = (uintptr_t)row & walk.leadMask;
  int start = place.column * kCoalescedChunkBytes - lead;
  if (endChunks != 0) {
    // The ends' columns jump from the first line to the last. The others' cover the lines between.
    const int lastLine = ((lead + walk.rowBytes - 1) & -kCoalescedLineBytes) - lead;
    if (!isAtEnd) start += kCoalescedLineBytes;
    if (!isAtEnd && start >= lastLine) return;
    if (isAtEnd && place.column >= kEndChunksPerRow / 2) start += lastLine + lead - kCoalescedLineBytes;
  }
  const Span span = {ALIGNMENT == 16 ? 0 : max(-start, 0), ALIGNMENT == 16 ? 16 : min(walk.rowBytes - start, 16)};
  if (number >= walk.chunks || start <= -kCoalescedChunkBytes || start >= walk.rowBytes) return;

  const bool splitsFirstSector = start <= 0 && (uintptr_t)row % kSectorBytes != 0;
  const bool splitsLastSector =
      start + kCoalescedChunkBytes >= walk.rowBytes && (uintptr_t)(row + walk.rowBytes) % kSectorBytes != 0;
  const bool fetches = DIMENSIONS >= 2 && walk.hasRaggedRows && (splitsFirstSector || splitsLastSector);
  uchar old[kCoalescedParts];
  EACH_PART old[part] = fetches && PART_EXISTS ? fetch(&walk, PART_DESTINATION + span.begin) : 0;
  // All the loads are in flight before the first store waits for one.
  Source from = source_row(SOURCE, &walk, place);
  uint4 data[kCoalescedParts];
#if FILLS
  // A longer pattern than a chunk fills only single rows, whose parts are whole periods apart.
  EACH_PART data[part] = *(const private uint4*)(from + ((uintptr_t)(row + start) & pattern.phaseMask));
#else
  const int shift = (uintptr_t)(from + start) & (16 - ALIGNMENT);
  EACH_PART data[part] = load_shifted(from + start + part * walk.sourcePartPitch, shift, span, PART_EXISTS);
#endif
  EACH_PART row += old[part] & walk.zero;
  if (span.end - span.begin == 16) {
    EACH_PART {
      if (PART_EXISTS) *(global uint4*)PART_DESTINATION = data[part];
    }
  } else {
    EACH_PART {
      if (PART_EXISTS) store_span(PART_DESTINATION, data[part], span);
    }
  }
}
