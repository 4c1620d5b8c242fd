#include "exponentials.h"

// (cosh(r) - 1) / z and (sinh(r) / r - 1) / z, where z = r^2 and r is within ln(2)/2 of zero.
HELPER float cosh_tail(float z) { return POLYNOMIAL(float, z, 0x1.6d9846p-10f, 0x1.55547ep-5f, 0x1p-1f); }
HELPER float sinh_tail(float z) { return POLYNOMIAL(float, z, 0x1.a17092p-13f, 0x1.1110b2p-7f, 0x1.555556p-3f); }
HELPER double cosh_tail(double z) {
  return POLYNOMIAL(double, z, 0x1.28b0d8b32a01p-22, 0x1.a01995f20c559p-16, 0x1.6c16c185e6d88p-10, 0x1.555555554feedp-5,
                    0x1.000000000000cp-1);
}
HELPER double sinh_tail(double z) {
  return POLYNOMIAL(double, z, 0x1.af5f34ae749c1p-26, 0x1.71ddf8157fae1p-19, 0x1.a01a01affb7d5p-13,
                    0x1.111111110f67dp-7, 0x1.5555555555559p-3);
}

#define HYPERBOLIC(T, Bits)                                                                                    \
  /* (e^|x| + sign * e^-|x|) / 2 by the addition formulas for n ln 2 + r, which need no division. */           \
  HELPER T half_sum_of_exps(T x, T sign) {                                                                     \
    const Reduced_##T r = reduce_by_ln2(MAGNITUDE(x) > EXP_CEILING(T) ? EXP_CEILING(T) : MAGNITUDE(x));        \
    T excess;                                                                                                  \
    const T up = capped_power(r.rounded, &excess) / 2;                                                         \
    const T down = sign * as_##T(2 * as_##Bits((T)0.5f) - as_##Bits(up));                                      \
    const T value = up + down, slope = up - down;                                                              \
    const T z = r.sum * r.sum;                                                                                 \
    const T tail = z * (value * cosh_tail(z) + slope * r.sum * sinh_tail(z));                                  \
    return (value + (slope * r.sum + tail)) * excess;                                                          \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T sinh(T x) { return WITH_SIGN(half_sum_of_exps(x, (T) - 1), x); }                                   \
  BUILTIN T cosh(T x) { return half_sum_of_exps(x, (T)1); }                                                    \
                                                                                                               \
  /* Both inverses are ln(1 + usual). Before a square can overflow, they become ln(size) + ln 2. */            \
  HELPER T inverse_hyperbolic(T size, T usual) {                                                               \
    const bool isLarge = size > 0x1p60f;                                                                       \
    return log1p(isLarge ? size : usual) + (isLarge ? (T)M_LN2 : 0);                                           \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T asinh(T x) {                                                                                       \
    const T size = MAGNITUDE(x);                                                                               \
    return WITH_SIGN(inverse_hyperbolic(size, size + x * x / (1 + __builtin_elementwise_sqrt(x * x + 1))), x); \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T acosh(T x) {                                                                                       \
    const T above = x < 1 ? NAN : x - 1;                                                                       \
    return inverse_hyperbolic(x, above + __builtin_elementwise_sqrt(above * above + 2 * above));               \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T atanh(T x) {                                                                                       \
    const T size = MAGNITUDE(x) > 1 ? NAN : MAGNITUDE(x);                                                      \
    return WITH_SIGN(log1p(2 * (size + x * x / (1 - size))) / 2, x);                                           \
  }
FOR_PRECISIONS(HYPERBOLIC)

BUILTIN float tanh(float x) {
  const float square = x * x;
  // tanh(x) / x - 1 on [0, 5/8], over x^2.
  const float near =
      x * square *
          POLYNOMIAL(float, square, -0x1.75e01ep-8f, 0x1.52263cp-6f, -0x1.b83c4cp-5f, 0x1.110726p-3f, -0x1.555532p-2f) +
      x;
  const float far = 1.0f - native_divide(2.0f, exp(2.0f * MAGNITUDE(x)) + 1.0f);
  return WITH_SIGN(MAGNITUDE(x) < 0.625f ? near : far, x);
}

BUILTIN double tanh(double x) {
  const double growth = expm1(MAGNITUDE(x) > 20 ? 40 : 2 * MAGNITUDE(x));
  return WITH_SIGN(growth / (growth + 2), x);
}
