// The steps of an exponential, which the hyperbolic functions and the powers share.
#ifndef CRULLER_EXPONENTIALS_H
#define CRULLER_EXPONENTIALS_H

#include "elementary.h"

// 2^r on [-1/2, 1/2].
HELPER float exp2_near_zero(float r) {
  return POLYNOMIAL(float, r, 0x1.41faa8p-13f, 0x1.5f401ep-10f, 0x1.3b2d52p-7f, 0x1.c6aee6p-5f, 0x1.ebfbdcp-3f,
                    0x1.62e43p-1f, 1.0f);
}

HELPER double exp2_near_zero(double r) {
  return POLYNOMIAL(double, r, 0x1.e79a3668c65a5p-32, 0x1.e61b761714378p-28, 0x1.b5267de7fdbb5p-24,
                    0x1.62bfc787ed76ap-20, 0x1.ffcbfba9087b8p-17, 0x1.4309130ee0f84p-13, 0x1.5d87fe78cd814p-10,
                    0x1.3b2ab6fba00f2p-7, 0x1.c6b08d7049fe8p-5, 0x1.ebfbdff82c5a4p-3, 0x1.62e42fefa39efp-1, 1.0);
}

#define EXPONENTIAL_STEPS(T, Bits)                                                                                   \
  /* x = n ln 2 + high + low, where `high` is exact, `sum` is high + low and `rounded` is n + ROUNDER. */            \
  typedef struct {                                                                                                   \
    T rounded, high, low, sum;                                                                                       \
  } Reduced_##T;                                                                                                     \
                                                                                                                     \
  HELPER Reduced_##T reduce_by_ln2(T x) {                                                                            \
    const T rounded = x * (T)M_LOG2E + ROUNDER_OF(T);                                                                \
    const T n = rounded - ROUNDER_OF(T);                                                                             \
    const T high = x - n * LN2_HIGH(T);                                                                              \
    return (Reduced_##T){rounded, high, n * -LN2_LOW(T), high - n * LN2_LOW(T)};                                     \
  }                                                                                                                  \
                                                                                                                     \
  /* x * 2^n in two steps, so that results may be subnormal or overflow. */                                          \
  HELPER T scale(T x, T rounded) {                                                                                   \
    const Bits biased = as_##Bits(rounded) + 2 * (as_##Bits((T)1) >> FRACTION_BITS(T));                              \
    const Bits first = biased >> 1 << FRACTION_BITS(T);                                                              \
    return x * as_##T(first) * as_##T((biased << FRACTION_BITS(T)) - first);                                         \
  }                                                                                                                  \
                                                                                                                     \
  /* 2^n = power * excess, for n above -127. The power is at most 2^64: enough to swamp 1, and far from overflow. */ \
  HELPER T capped_power(T rounded, private T* excess) {                                                              \
    const T capped = rounded < ROUNDER_OF(T) + 64 ? rounded : ROUNDER_OF(T) + 64;                                    \
    *excess = as_##T(((as_##Bits(rounded) - as_##Bits(capped)) << FRACTION_BITS(T)) + as_##Bits((T)1));              \
    return as_##T((as_##Bits(capped) << FRACTION_BITS(T)) + as_##Bits((T)1));                                        \
  }                                                                                                                  \
                                                                                                                     \
  /* 2^(high + low), where `low` is small. */                                                                        \
  HELPER T exp2_of_sum(T high, T low) {                                                                              \
    const T limited = LIMITED(high, BY_TYPE(T, -160.0f, -1085.0), BY_TYPE(T, 130.0f, 1026.0));                       \
    const T rounded = limited + ROUNDER_OF(T);                                                                       \
    return scale(exp2_near_zero(limited - (rounded - ROUNDER_OF(T)) + (limited == high ? low : 0)), rounded);        \
  }
FOR_PRECISIONS(EXPONENTIAL_STEPS)

// Here even e^x / 2 overflows.
#define EXP_CEILING(T) BY_TYPE(T, 90.0f, 711.0)

#endif
