#include "builtins.h"

// Rounds to odd, which keeps what a second rounding, to half, needs in any mode.
HELPER float sticky_float(double x) {
  const float nearest = (float)x;
  const uint truncated = as_uint(nearest) - (__builtin_fabs((double)nearest) > __builtin_fabs(x));
  return as_float(truncated | __builtin_islessgreater((double)nearest, x));
}
HELPER float sticky_float(float x) { return x; }
HELPER float sticky_float(half x) { return x; }
// Any integer that float cannot hold is far beyond the range of half.
#define STICKY_INTEGER(T) \
  HELPER float sticky_float(T x) { return (float)x; }
FOR_INTEGERS(STICKY_INTEGER)

// Steps back from the nearest half when that lies on the wrong side of x.
HELPER half directed(float x, bool towardZero) {
  const half nearest = (half)x;
  const float rounded = __builtin_fabsf((float)nearest);
  const int step = towardZero ? -(rounded > __builtin_fabsf(x)) : rounded < __builtin_fabsf(x);
  return as_half((ushort)(as_ushort(nearest) + step));
}

#define TO_HALF(T)                                                                   \
  BUILTIN half convert_half(T x) { return (half)sticky_float(x); }                   \
  BUILTIN half convert_half_rte(T x) { return (half)sticky_float(x); }               \
  BUILTIN half convert_half_rtz(T x) { return directed(sticky_float(x), true); }     \
  BUILTIN half convert_half_rtp(T x) { return directed(sticky_float(x), x < (T)0); } \
  BUILTIN half convert_half_rtn(T x) { return directed(sticky_float(x), x > (T)0); }
FOR_SCALARS(TO_HALF)

#define FROM_HALF(T, suffix) \
  BUILTIN T convert_##T##suffix(half x) { return convert_##T##suffix((float)x); }
#define FROM_HALF_IN_ALL_MODES(T, sat) \
  FROM_HALF(T, sat)                    \
  FROM_HALF(T, sat##_rte)              \
  FROM_HALF(T, sat##_rtz)              \
  FROM_HALF(T, sat##_rtp)              \
  FROM_HALF(T, sat##_rtn)
#define HALF_TO_INTEGER(T)    \
  FROM_HALF_IN_ALL_MODES(T, ) \
  FROM_HALF_IN_ALL_MODES(T, _sat)
FOR_INTEGERS(HALF_TO_INTEGER)
FROM_HALF_IN_ALL_MODES(float, )
FROM_HALF_IN_ALL_MODES(double, )
