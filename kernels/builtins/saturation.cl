// The conversions that pixel arithmetic ends in. Clamping first leaves no case for the conversion itself to handle.
#include "elementary.h"

HELPER float clamped(float x, float lowest, float highest) {
  if (lowest < 0) x = x == x ? x : 0;
  return __builtin_elementwise_minimumnum(__builtin_elementwise_maximumnum(x, lowest), highest);
}

#define SATURATING(T, lowest, highest)                                              \
  BUILTIN T convert_##T##_sat(float x) { return (int)clamped(x, lowest, highest); } \
  BUILTIN T convert_##T##_sat_rtz(float x) { return convert_##T##_sat(x); }         \
  BUILTIN T convert_##T##_sat_rte(float x) { return as_int(clamped(x, lowest, highest) + ROUNDER_F); }
SATURATING(char, CHAR_MIN, CHAR_MAX)
SATURATING(uchar, 0, UCHAR_MAX)
SATURATING(short, SHRT_MIN, SHRT_MAX)
SATURATING(ushort, 0, USHRT_MAX)
