#include "exponentials.h"
#include "logarithms.h"

// The sums below recover their own rounding errors.
#pragma OPENCL FP_CONTRACT OFF

// With s + sLow = (m - 1) / (m + 1), log2(m) = (2 / ln 2) s + s^3 * P(s^2). These add the second term to high + low,
// and return the new `low`.
HELPER float add_log_series(float s, float sLow, private float* high, float low) {
  const float z = s * s;
  return FUSED(z * FUSED(FUSED(0x1.b94d5ap-2f, z, 0x1.274c4cp-1f), z, 0x1.ec70d2p-1f), FUSED(3.0f, sLow, s), low);
}

// With exponents of up to 1075, the cube too needs two parts.
HELPER double add_log_series(double s, double sLow, private double* high, double low) {
#pragma OPENCL FP_CONTRACT ON
  const double c = 0x1.ec709dc3a03fdp-1, cLow = 0x1.d27f05548af0cp-55;
  const double z = s * s;
  low += 3 * c * sLow * (z * z + z);
  const double cube = z * s;
  low += c * (FUSED(s, s, -z) * s + FUSED(z, s, -cube));
  const double before = *high;
  *high = FUSED(c, cube, before);
  low += FUSED(c, cube, before - *high);
  return cube *
             (z * POLYNOMIAL(double, z, 0x1.85e6cb813ee06p-3, 0x1.87b10002d3cd1p-3, 0x1.c69f897e58eecp-3,
                             0x1.0c9a63ddb97eap-2, 0x1.484b14218578dp-2, 0x1.a61762a7599edp-2, 0x1.2776c50ef9d24p-1) +
              cLow) +
         low;
}

#define POWERS(T, Bits)                                                                                           \
  /* x^(y + yLow) for x >= 0. The logarithm is carried in two parts, since y multiplies its error. */             \
  HELPER T power(T x, T y, T yLow) {                                                                              \
    T exponent;                                                                                                   \
    const T m = split(x, &exponent);                                                                              \
    const T f = m - 1;                                                                                            \
    const T reciprocal = quick_reciprocal(m + 1);                                                                 \
    const T s = f * reciprocal;                                                                                   \
    const T sLow = FUSED(-s, f, f - 2 * s) * reciprocal;                                                          \
    const T c = 2 * M_LOG2E, cLow = BY_TYPE(T, 0x1.4ae0cp-25f, 0x1.777d0ffda0d24p-55);                            \
    T leading = FUSED(c, s, exponent);                                                                            \
    const T rest = add_log_series(s, sLow, &leading, FUSED(c, s, exponent - leading) + FUSED(c, sLow, cLow * s)); \
    const T usual = leading + rest;                                                                               \
    const T high = OR_SPECIAL_LOG(x, usual);                                                                      \
    const T product = y * high;                                                                                   \
    const T low = FUSED(y, rest - (usual - leading), FUSED(y, high, -product));                                   \
    return exp2_of_sum(product, yLow == 0 ? low : FUSED(yLow, high, low));                                        \
  }                                                                                                               \
                                                                                                                  \
  BUILTIN T powr(T x, T y) { return power(x, y, (T)0); }                                                          \
                                                                                                                  \
  BUILTIN T pow(T x, T y) {                                                                                       \
    const bool isInteger = NEAREST(y) == y;                                                                       \
    const bool isComplex = (x < 0) & (x > -INFINITY) & !isInteger;                                                \
    const T base = either(y == 0, (T)1, either(isComplex, (T)NAN, MAGNITUDE(x)));                                 \
    const T sign = (isInteger & (NEAREST(y / 2) != y / 2)) ? x : 1;                                               \
    return WITH_SIGN(power(base, base == 1 ? 0 : y, (T)0), sign);                                                 \
  }                                                                                                               \
                                                                                                                  \
  BUILTIN T pown(T x, int n) {                                                                                    \
    /* A float holds either part of n exactly, but not their sum. */                                              \
    const T y = n, yLow = BY_TYPE(T, (T)(n & 0xff) - (y - (T)(n & ~0xff)), 0);                                    \
    const T result = power(n == 0 ? 1 : MAGNITUDE(x), y, yLow);                                                   \
    return n & 1 ? WITH_SIGN(result, x) : result;                                                                 \
  }                                                                                                               \
                                                                                                                  \
  BUILTIN T rootn(T x, int n) {                                                                                   \
    const T y = quick_reciprocal((T)n);                                                                           \
    const bool hasRoot = (n & 1) | ((n != 0) & (x >= 0));                                                         \
    const T result = power(MAGNITUDE(x), y, FUSED(-y, (T)n, (T)1) * y);                                           \
    return either(hasRoot, n & 1 ? WITH_SIGN(result, x) : result, (T)NAN);                                        \
  }
FOR_PRECISIONS(POWERS)
