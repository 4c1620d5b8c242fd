#include "elementary.h"

// x * 2^n in two steps, so that results may be subnormal or overflow. `rounded` is n + ROUNDER_F.
HELPER float scale(float x, float rounded) {
  const int n = as_int(as_uint(rounded) - as_uint(ROUNDER_F));
  return x * as_float((uint)((n >> 1) + 127) << 23) * as_float((uint)(n - (n >> 1) + 127) << 23);
}

HELPER double scale(double x, double rounded) {
  const int n = (int)as_ulong(rounded);
  return x * as_double((ulong)((n >> 1) + 1023) << 52) * as_double((ulong)(n - (n >> 1) + 1023) << 52);
}

// 2^(high + low), where `low` is small.
HELPER float exp2_of_sum(float high, float low) {
  const float limited = LIMITED(high, -160.0f, 130.0f);
  const float rounded = limited + ROUNDER_F;
  const float r = limited - (rounded - ROUNDER_F) + (limited == high ? low : 0.0f);
  // 2^r on [-1/2, 1/2].
  return scale(POLYNOMIAL(float, r, 0x1.41faa8p-13f, 0x1.5f401ep-10f, 0x1.3b2d52p-7f, 0x1.c6aee6p-5f, 0x1.ebfbdcp-3f,
                          0x1.62e43p-1f, 1.0f),
               rounded);
}

BUILTIN float exp2(float x) { return exp2_of_sum(x, -0.0f); }

BUILTIN float exp10(float x) {
  const float high = x * 0x1.a934fp+1f;
  return exp2_of_sum(high, FUSED(x, 0x1.2f346ep-24f, FUSED(x, 0x1.a934fp+1f, -high)));
}

BUILTIN float exp(float x) {
  x = LIMITED(x, -110.0f, 90.0f);
  const float rounded = x * M_LOG2E_F + ROUNDER_F;
  const float n = rounded - ROUNDER_F;
  // The first part of ln 2 has few bits, so its product is exact even without a fused multiply-add.
  const float r = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f;
  // e^r on [-ln(2)/2, ln(2)/2].
  return scale(
      POLYNOMIAL(float, r, 0x1.6a2354p-10f, 0x1.123a76p-7f, 0x1.5558f4p-5f, 0x1.55549p-3f, 0x1.fffffcp-2f, 1.0f, 1.0f),
      rounded);
}

BUILTIN double exp(double x) {
  x = LIMITED(x, -750.0, 710.0);
  const double rounded = x * M_LOG2E + ROUNDER;
  const double n = rounded - ROUNDER;
  const double r = x - n * 0x1.62e42feep-1 - n * 0x1.a39ef35793c76p-33;
  return scale(POLYNOMIAL(double, r, 0x1.ad7f11a397c39p-26, 0x1.28add24813407p-22, 0x1.71df2629ad16ep-19,
                          0x1.a01999a9b241fp-16, 0x1.a01a0129b23d8p-13, 0x1.6c16c1844c801p-10, 0x1.1111111127e94p-7,
                          0x1.55555555507eap-5, 0x1.55555555554f9p-3, 0x1.000000000000ap-1, 1.0, 1.0),
               rounded);
}

BUILTIN float tanh(float x) {
  const float square = x * x;
  // tanh(x) / x - 1 on [0, 5/8], over x^2.
  const float near =
      x * square *
          POLYNOMIAL(float, square, -0x1.75e01ep-8f, 0x1.52263cp-6f, -0x1.b83c4cp-5f, 0x1.110726p-3f, -0x1.555532p-2f) +
      x;
  const float far = 1.0f - native_divide(2.0f, exp(2.0f * MAGNITUDE(x)) + 1.0f);
  return __builtin_elementwise_copysign(MAGNITUDE(x) < 0.625f ? near : far, x);
}

// Splits a positive number into m * 2^exponent, with m between sqrt(1/2) and sqrt(2).
HELPER float split(float x, private float* exponent) {
  const bool isSubnormal = x < FLT_MIN;
  const uint bits = as_uint(isSubnormal ? x * 0x1p23f : x);
  const uint whole = (bits - as_uint(M_SQRT1_2_F)) & 0xff800000;
  *exponent = (float)(as_int(whole) >> 23) - (isSubnormal ? 23.0f : 0.0f);
  return as_float(bits - whole);
}

// ln(m) on that range.
HELPER float log_of_mantissa(float m) {
  const float f = m - 1.0f;
  return f * f *
             POLYNOMIAL(float, f, 0x1.65c7p-4f, -0x1.250582p-3f, 0x1.31859ep-3f, -0x1.535d1ap-3f, 0x1.98d2b4p-3f,
                        -0x1.00049ap-2f, 0x1.5556f4p-2f, -0x1.fffffap-2f) +
         f;
}

#define OR_SPECIAL_LOG(x, usual) ((x) > 0 && (x) < INFINITY ? (usual) : (x) == 0 ? -INFINITY : (x) > 0 ? INFINITY : NAN)

#define LOGARITHM(name, result)                                 \
  BUILTIN float name(float x) {                                 \
    float exponent;                                             \
    const float natural = log_of_mantissa(split(x, &exponent)); \
    const float usual = result;                                 \
    return OR_SPECIAL_LOG(x, usual);                            \
  }
LOGARITHM(log, exponent* M_LN2_F + natural)
LOGARITHM(log2, natural* M_LOG2E_F + exponent)
LOGARITHM(log10, exponent * 0x1.344136p-2f + (natural * M_LOG10E_F - exponent * 0x1.ec10cp-27f))

BUILTIN double log(double x) {
  const bool isSubnormal = x < DBL_MIN;
  const ulong bits = as_ulong(isSubnormal ? x * 0x1p54 : x);
  const ulong whole = (bits - as_ulong(M_SQRT1_2)) & 0xfff0000000000000;
  const double exponent = (int)(as_long(whole) >> 52) - (isSubnormal ? 54 : 0);
  // ln(1 + f) = 2 atanh(s) = f - s * (f - series), and the series is (2 atanh(s) - 2s) / s.
  const double f = as_double(bits - whole) - 1.0;
  const double s = f / (2.0 + f);
  const double z = s * s;
  const double series =
      z * POLYNOMIAL(double, z, 0x1.2f05999b3a389p-3, 0x1.39a1b58c6d23ep-3, 0x1.74663f19b9804p-3, 0x1.c71c52087632cp-3,
                     0x1.24924941f2366p-2, 0x1.999999997fda5p-2, 0x1.5555555555592p-1);
  const double usual = exponent * M_LN2 + (f - s * (f - series));
  return OR_SPECIAL_LOG(x, usual);
}

// x^y for x >= 0. The logarithm is carried as two floats, since y multiplies its error by up to 150.
HELPER float power(float x, float y) {
#pragma OPENCL FP_CONTRACT OFF
  float exponent;
  const float m = split(x, &exponent);
  // s = (m - 1) / (m + 1), and log2(m) = c * s + s^3 * P(s^2) with c = 2 / ln 2.
  const float f = m - 1.0f;
  const float reciprocal = native_recip(m + 1.0f);
  const float s = f * reciprocal;
  const float sLow = FUSED(-s, f, FUSED(-2.0f, s, f)) * reciprocal;
  const float z = s * s;
  const float c = 0x1.715476p+1f;
  const float leading = FUSED(c, s, exponent);
  float rest = FUSED(c, s, exponent - leading) + FUSED(c, sLow, 0x1.4ae0cp-25f * s);
  rest = FUSED(z * FUSED(FUSED(0x1.b94d5ap-2f, z, 0x1.274c4cp-1f), z, 0x1.ec70d2p-1f), FUSED(3.0f, sLow, s), rest);
  const float usual = leading + rest;
  const float low = rest - (usual - leading);
  const float high = OR_SPECIAL_LOG(x, usual);
  const float product = y * high;
  return exp2_of_sum(product, FUSED(y, low, FUSED(y, high, -product)));
}

BUILTIN float powr(float x, float y) { return power(x, y); }

BUILTIN float pow(float x, float y) {
  const bool isInteger = __builtin_elementwise_rint(y) == y;
  const bool isOdd = isInteger && __builtin_elementwise_rint(0.5f * y) != 0.5f * y;
  float result = power(MAGNITUDE(x), y);
  if (y == 0 || x == 1 || (x == -1 && isInteger)) result = 1;
  if (isOdd) result = __builtin_elementwise_copysign(result, x);
  return x < 0 && x > -INFINITY && !isInteger ? NAN : result;
}
