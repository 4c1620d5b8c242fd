#include "exponentials.h"

// (e^r - 1 - r) / r^2 on [-ln(2)/2, ln(2)/2].
HELPER float exp_tail(float r) {
  return POLYNOMIAL(float, r, 0x1.6a2354p-10f, 0x1.123a76p-7f, 0x1.5558f4p-5f, 0x1.55549p-3f, 0x1.fffffcp-2f);
}

HELPER double exp_tail(double r) {
  return POLYNOMIAL(double, r, 0x1.ad7f11a397c39p-26, 0x1.28add24813407p-22, 0x1.71df2629ad16ep-19,
                    0x1.a01999a9b241fp-16, 0x1.a01a0129b23d8p-13, 0x1.6c16c1844c801p-10, 0x1.1111111127e94p-7,
                    0x1.55555555507eap-5, 0x1.55555555554f9p-3, 0x1.000000000000ap-1);
}

#define EXPONENTIALS(T, Bits)                                                                                          \
  BUILTIN T exp2(T x) { return exp2_of_sum(x, (T) - 0.0f); }                                                           \
                                                                                                                       \
  BUILTIN T exp10(T x) {                                                                                               \
    const T log2Of10 = BY_TYPE(T, 0x1.a934fp+1f, 0x1.a934f0979a371p+1);                                                \
    const T high = x * log2Of10;                                                                                       \
    return exp2_of_sum(high, FUSED(x, BY_TYPE(T, 0x1.2f346ep-24f, 0x1.7f2495fb7fa6dp-53), FUSED(x, log2Of10, -high))); \
  }                                                                                                                    \
                                                                                                                       \
  BUILTIN T exp(T x) {                                                                                                 \
    const Reduced_##T r = reduce_by_ln2(LIMITED(x, BY_TYPE(T, -110.0f, -750.0), EXP_CEILING(T)));                      \
    return scale((exp_tail(r.sum) * r.sum + 1) * r.sum + 1, r.rounded);                                                \
  }                                                                                                                    \
                                                                                                                       \
  /* The terms that can cancel are exact, and are added first. */                                                      \
  BUILTIN T expm1(T x) {                                                                                               \
    const Reduced_##T r = reduce_by_ln2(LIMITED(x, -64, EXP_CEILING(T)));                                              \
    T excess;                                                                                                          \
    const T power = capped_power(r.rounded, &excess);                                                                  \
    const T leading = power * r.high + (power - 1);                                                                    \
    return WITH_SIGN((power * (r.sum * r.sum * exp_tail(r.sum) + r.low) + leading) * excess, x);                       \
  }
FOR_PRECISIONS(EXPONENTIALS)
