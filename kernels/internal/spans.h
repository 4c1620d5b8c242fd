// The walk for CPUs. Each work-item moves a run of chunks in whole cache lines, past the cache when the transfer is
// too large to stay there.

#if FILLS
#define READ(T, offset) (*(const private T*)(source + (uintptr_t)(destination + (offset)) % kPatternPeriod))
#else
#define READ(T, offset) (*(const global T*)(source + (offset)))
#endif
#define MOVE(T, offset) (*(global T*)(destination + (offset)) = READ(T, offset))

#define UNALIGNED(T, name) typedef T name __attribute__((aligned(1)));
UNALIGNED(ushort, Bytes2)
UNALIGNED(uint, Bytes4)
UNALIGNED(ulong, Bytes8)
UNALIGNED(uint4, Bytes16)
UNALIGNED(uint8, Bytes32)
UNALIGNED(uint16, Line)

// Up to a line, as two moves that may overlap.
static void move_short(global uchar* destination, Source source, long begin, long end) {
#define BOTH_ENDS(T) \
  MOVE(T, begin)     \
  , MOVE(T, end - sizeof(T))
  const long bytes = end - begin;
  if (bytes >= 32) {
    BOTH_ENDS(Bytes32);
  } else if (bytes >= 16) {
    BOTH_ENDS(Bytes16);
  } else if (ALIGNMENT <= 4 && bytes >= 8) {
    BOTH_ENDS(Bytes8);
  } else if (ALIGNMENT <= 4 && bytes >= 4) {
    BOTH_ENDS(Bytes4);
  } else if (ALIGNMENT == 1 && bytes >= 2) {
    BOTH_ENDS(Bytes2);
  } else if (ALIGNMENT == 1 && bytes == 1) {
    MOVE(uchar, begin);
  }
}

static void move(global uchar* destination, Source source, long begin, long end, bool bypassesCache) {
  long at = min(end, begin + (long)(-(uintptr_t)(destination + begin) % kLineBytes));
  move_short(destination, source, begin, at);
  if (bypassesCache) {
    for (; at + kLineBytes <= end; at += kLineBytes) {
      __builtin_nontemporal_store(READ(Line, at), (global uint16*)(destination + at));
    }
  } else {
    for (; at + kLineBytes <= end; at += kLineBytes) MOVE(Line, at);
  }
  move_short(destination, source, at, end);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void NAME(global uchar* destination, SOURCE_PARAMETER,
                                                                const struct Walk walk) {
  const uint first = get_group_id(0) * walk.chunksPerItem;
  const bool bypassesCache = get_group_id(0) % kCachePeriod >= walk.cachedItems;
  Place place = locate(&walk, first);
  for (uint left = min(walk.chunksPerItem, walk.chunks - first); left > 0;) {
    global uchar* row = destination_row(destination, &walk, place);
    Source from = source_row(SOURCE, &walk, place);
    if (walk.rowBytes <= kLineBytes) {
      const uint rows = min(left, walk.rows - place.row);
      for (uint index = 0; index < rows; ++index) {
        move_short(row + index * walk.destinationRowPitch, from + index * walk.sourceRowPitch, 0, walk.rowBytes);
      }
      left -= rows;
      place.row += rows;
    } else {
      const long start = (long)place.column * kSpanChunkBytes - (uintptr_t)row % kLineBytes;
      const bool endsRow = ++place.column == walk.chunksPerRow;
      move(row, from, max(start, 0L), endsRow ? walk.rowBytes : start + kSpanChunkBytes, bypassesCache);
      --left;
      if (endsRow) place = (Place){0, place.row + 1, place.slice};
    }
    if (place.row == walk.rows) place = (Place){0, 0, place.slice + 1};
  }
}
