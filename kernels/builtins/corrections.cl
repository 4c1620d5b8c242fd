// Functions whose libclc versions flush subnormals, lose the sign of a zero or miss their error limit.
#include "elementary.h"

// The double version covers every float.
BUILTIN float tgamma(float x) { return tgamma((double)x); }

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

#define SIGNED_ZERO(T, name)      \
  BUILTIN T __libclc_##name(T x); \
  BUILTIN T name(T x) { return WITH_SIGN(__libclc_##name(x), x); }
SIGNED_ZERO(float, asinpi)
SIGNED_ZERO(float, atanpi)
SIGNED_ZERO(double, asinpi)
SIGNED_ZERO(double, atanpi)

// Steps to within a half of zero by gamma(x + 1) = x gamma(x). Every factor is exact.
HELPER double gamma_near_zero(double x) {
  double above = 1;
  double below = 1;
  for (; x > 1.5; above *= x) --x;
  for (; x < -0.5; ++x) below *= x;
  if (x < 0.5) below *= x;
  const double z = x < 0.5 ? x : x - 1;
  // 1 / gamma(1 + z) on [-1/2, 1/2].
  return above /
         (below * POLYNOMIAL(double, z, 0x1.5ec1275340197p-28, 0x1.5372033fab1cbp-28, -0x1.b9af0d0892934p-23,
                             0x1.3045d6e44720dp-20, -0x1.4faca92f845e7p-20, -0x1.51cef9e68440bp-16,
                             0x1.0c8a78a9e1af1p-13, -0x1.c364fccf31d2ap-13, -0x1.317112cdf1782p-10,
                             0x1.d919c527225ddp-8, -0x1.3b4af284842acp-7, -0x1.59af103c33358p-5, 0x1.5512320b43fbfp-3,
                             -0x1.5815e8fa27070p-5, -0x1.4fcf4026afa2ep-1, 0x1.2788cfc6fb619p-1, 1.0));
}

BUILTIN double tgamma(double x) {
  if (!(x > -INFINITY) || (x < 0 && NEAREST(x) == x)) return NAN;
  if (MAGNITUDE(x) < 12) return gamma_near_zero(x);
  // Stirling's series. The power is split in two, since it overflows long before gamma does.
  const double size = __builtin_elementwise_min(MAGNITUDE(x), 200.0);
  const double series = POLYNOMIAL(double, 1 / (size * size), 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                                   1.0 / 1260, -1.0 / 360, 1.0 / 12) /
                        size;
  const double root = powr(size, (size - 0.5) / 2);
  const double rest = root * exp(-size) * (exp(series) * 2.5066282746310005);
  return x > 0 ? rest * root : -M_PI / (x * sinpi(x)) / rest / root;
}
