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

// The address may lie outside the memory, which a prefetch does not mind.
#define PREFETCH(pointer, offset) __builtin_prefetch((const global void*)((uintptr_t)(pointer) + (offset)))

// How far ahead of a byte is the one to prefetch: further along a long row, or in the same column of a later row.
typedef struct {
  ulong destination;
  ulong source;
} Lead;

static Lead lead_of(const struct Walk* walk) {
  if (DIMENSIONS == 1 || walk->rowBytes >= kSpanChunkBytes) return (Lead){walk->destinationRowPitch, kLeadBytes};
  const uint rows = kLeadBytes / (uint)walk->rowBytes + 1;
  return (Lead){rows * walk->destinationRowPitch, rows * walk->sourceRowPitch};
}

// Many whole lines, through the cache. The C library knows the processor's string instructions, which write lines
// without reading them first.
static void move_many(global uchar* destination, Source source, long at, long end) {
#if FILLS
  // Stores to the cache are quick enough that loading the pattern for each would slow them.
  const Line even = READ(Line, at), odd = READ(Line, at + kLineBytes);
  if (all((even == source[0] * 0x01010101U) & (odd == even))) {
    __builtin_memset(destination + at, source[0], end - at);
    return;
  }
  for (; at + kPatternPeriod <= end; at += kPatternPeriod) {
    *(global uint16*)(destination + at) = even;
    *(global uint16*)(destination + at + kLineBytes) = odd;
  }
  if (at < end) MOVE(Line, at);
#else
  if (stallsStringMove((uintptr_t)destination, (uintptr_t)source)) {
    for (; at < end; at += kLineBytes) MOVE(Line, at);
  } else {
    __builtin_memcpy(destination + at, source + at, end - at);
  }
#endif
}

static void move(global uchar* destination, Source source, long begin, long end, bool bypassesCache, Lead lead) {
  const long linesBegin = min(end, begin + (long)(-(uintptr_t)(destination + begin) % kLineBytes));
  const long linesEnd = linesBegin + ((end - linesBegin) & -kLineBytes);
  move_short(destination, source, begin, linesBegin);
  if (bypassesCache) {
    // Stores retire in order, so a partial line that has yet to be read holds up the streamed ones behind it.
    if (linesBegin != begin) PREFETCH(destination, begin + lead.destination);
    if (linesEnd != end) PREFETCH(destination, end + lead.destination);
    for (long at = linesBegin; at < linesEnd; at += kLineBytes) {
      if (!FILLS) PREFETCH(source, at + lead.source);
      __builtin_nontemporal_store(READ(Line, at), (global uint16*)(destination + at));
    }
  } else if (end - begin >= kMinLibraryBytes) {
    move_many(destination, source, linesBegin, linesEnd);
  } else {
    for (long at = linesBegin; at < linesEnd; at += kLineBytes) MOVE(Line, at);
  }
  move_short(destination, source, linesEnd, end);
}

// Rows too short for the C library. Their loops hold no call, around which registers would spill.
static void move_rows(global uchar* destination, Source source, uint rows, const struct Walk* walk, bool bypassesCache,
                      Lead lead) {
  const ulong toPitch = walk->destinationRowPitch, fromPitch = walk->sourceRowPitch;
  if (walk->rowBytes <= kLineBytes) {
    for (uint row = 0; row < rows; ++row) {
      move_short(destination + row * toPitch, source + row * fromPitch, 0, walk->rowBytes);
    }
  } else {
    for (uint row = 0; row < rows; ++row) {
      move(destination + row * toPitch, source + row * fromPitch, 0, walk->rowBytes, bypassesCache, lead);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void NAME(global uchar* destination, SOURCE_PARAMETER,
                                                                const struct Walk walk) {
  const uint first = get_group_id(0) * walk.chunksPerItem;
  const bool bypassesCache = get_group_id(0) % kCachePeriod >= walk.cachedItems;
  const Lead lead = lead_of(&walk);
  Place place = locate(&walk, first);
  for (uint left = min(walk.chunksPerItem, walk.chunks - first); left > 0;) {
    global uchar* row = destination_row(destination, &walk, place);
    Source from = source_row(SOURCE, &walk, place);
    if (walk.rowBytes < kMinLibraryBytes) {
      const uint rows = min(left, walk.rows - place.row);
      move_rows(row, from, rows, &walk, bypassesCache, lead);
      left -= rows;
      place.row += rows;
    } else {
      const long start = (long)place.column * kSpanChunkBytes - (uintptr_t)row % kLineBytes;
      const bool endsRow = ++place.column == walk.chunksPerRow;
      move(row, from, max(start, 0L), endsRow ? walk.rowBytes : start + kSpanChunkBytes, bypassesCache, lead);
      --left;
      if (endsRow) place = (Place){0, place.row + 1, place.slice};
    }
    if (place.row == walk.rows) place = (Place){0, 0, place.slice + 1};
  }
}
