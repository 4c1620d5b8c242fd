// Every copy and fill. The build defines:
//
//   NAME        the kernel's name
//   FILLS       1 to write a pattern, 0 to copy
//   DIMENSIONS  1 for a single row, 2 for rows, 3 for slices of rows
//   ALIGNMENT   what the addresses, the pitches and the row length are all multiples of: 1, 4 or 16
//   COALESCES   1 if adjacent work-items should touch adjacent bytes, 0 if each should walk its own range
#include "transfer.h"

#if FILLS
#define SOURCE_PARAMETER const struct Pattern pattern
#define SOURCE pattern.bytes
typedef const private uchar* Source;
#else
#define SOURCE_PARAMETER const global uchar* source
#define SOURCE source
typedef const global uchar* Source;
#endif

typedef struct {
  uint column;
  uint row;
  uint slice;
} Place;

// Replaces `number` with its remainder. The estimate from the inverse is at most one short.
static uint divide(uint* number, uint divisor, uint inverse) {
  const uint estimate = mul_hi(*number, inverse);
  const bool isShort = *number - estimate * divisor >= divisor;
  *number -= estimate * divisor + (isShort ? divisor : 0);
  return estimate + isShort;
}

// `row` counts on through the slices.
static Place place_in_row(const struct Walk* walk, uint row, uint column) {
  Place place = {column, row, 0};
  if (DIMENSIONS == 3) place.slice = divide(&place.row, walk->rows, walk->rowsInverse);
  return place;
}

static Place locate(const struct Walk* walk, uint chunk) {
  const uint row = DIMENSIONS >= 2 ? divide(&chunk, walk->chunksPerRow, walk->chunksPerRowInverse) : 0;
  return place_in_row(walk, row, chunk);
}

static global uchar* destination_row(global uchar* destination, const struct Walk* walk, Place place) {
  return destination + place.row * walk->destinationRowPitch + place.slice * walk->destinationSlicePitch;
}

static Source source_row(Source source, const struct Walk* walk, Place place) {
  return FILLS ? source : source + place.row * walk->sourceRowPitch + place.slice * walk->sourceSlicePitch;
}

#if COALESCES
#include "coalesced.h"
#else
#include "spans.h"
#endif
