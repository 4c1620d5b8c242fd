// libclc's ldexp flushes subnormals.
#include "elementary.h"

// Scales in up to three steps. Those downwards stop short of the subnormals, so that only the last one rounds.
#define LDEXP(T, Bits, bias, digits)                                                    \
  HELPER T power_of_two_##T(int n) { return as_##T((Bits)(n + bias) << (digits - 1)); } \
  BUILTIN T ldexp(T x, int n) {                                                         \
    _Pragma("unroll") for (int step = 0; step < 2; ++step) {                            \
      const int part = n > bias ? bias : n < 1 - bias ? 1 - bias + digits : 0;          \
      x *= power_of_two_##T(part);                                                      \
      n -= part;                                                                        \
    }                                                                                   \
    return x * power_of_two_##T(LIMITED(n, 1 - bias, bias));                            \
  }
LDEXP(float, uint, 127, FLT_MANT_DIG)
LDEXP(double, ulong, 1023, DBL_MANT_DIG)
