#include "exponentials.h"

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
    return scale(EXP_NEAR_ZERO(r.sum), r.rounded);                                                                     \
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
