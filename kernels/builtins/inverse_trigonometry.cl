#include "elementary.h"

// (atan(t) / t - 1) / z, where z = t^2 is at most 1.
HELPER float arctangent_tail(float z) {
  return POLYNOMIAL(float, z, 0x1.7ec9e2p-9f, -0x1.0c281cp-6f, 0x1.61fac8p-5f, -0x1.35557ap-4f, 0x1.b4e0ap-4f,
                    -0x1.230accp-3f, 0x1.9978f2p-3f, -0x1.5554dcp-2f);
}

HELPER double arctangent_tail(double z) {
  return POLYNOMIAL(double, z, -0x1.53cdccadc92p-16, 0x1.d39e2b9a96d63p-13, -0x1.311a3186225b4p-10,
                    0x1.f956f7747fb7ep-9, -0x1.2ced4a9b72ef7p-7, 0x1.16256d64af30ap-6, -0x1.a71fcdfb7aec8p-6,
                    0x1.171339fec0f65p-5, -0x1.4f4394b893135p-5, 0x1.7ee3418a1ab02p-5, -0x1.ad327b2fb75ecp-5,
                    0x1.e1780670eb0b3p-5, -0x1.11089b58ba008p-4, 0x1.3b12b2ab4dab3p-4, -0x1.745d022aca62fp-4,
                    0x1.c71c709daf73fp-4, -0x1.2492491f9fef2p-3, 0x1.999999998405bp-3, -0x1.555555555544bp-2);
}

// (asin(s) / s - 1) / z, where z = s^2 and s is at most SINE_LIMIT.
#define SINE_LIMIT 0.6f
HELPER float arcsine_tail(float z) {
  return POLYNOMIAL(float, z, 0x1.cab744p-5f, -0x1.1ea2c8p-10f, 0x1.2c78acp-5f, 0x1.66ff3ap-5f, 0x1.3365acp-4f,
                    0x1.5554d8p-3f);
}

HELPER double arcsine_tail(double z) {
  return POLYNOMIAL(double, z, 0x1.6d60553d38934p-4, -0x1.271d381ef0111p-3, 0x1.1998fd8c7e328p-3, -0x1.029fbf62df79p-4,
                    0x1.14d6e9e4d7b51p-5, 0x1.b957305893a13p-9, 0x1.9ff20f1c837fdp-7, 0x1.c4dc3edcc353ep-7,
                    0x1.1c848596e0237p-6, 0x1.6e8867292bdap-6, 0x1.f1c73c8f41cd4p-6, 0x1.6db6db0f64134p-5,
                    0x1.33333333bef8dp-4, 0x1.55555555550cep-3);
}

HELPER float quick_root(float x) { return native_sqrt(x); }
HELPER double quick_root(double x) { return __builtin_elementwise_sqrt(x); }

// Each function gives its angle in units of which `halfTurn` make pi radians.
#define INVERSES(T, Bits)                                                                                       \
  HELPER T in_units(T radians, double halfTurn) { return radians * (T)(halfTurn / M_PI); }                      \
                                                                                                                \
  HELPER T arctangent(T y, T x, double halfTurn) {                                                              \
    const T rise = MAGNITUDE(y), run = MAGNITUDE(x);                                                            \
    const bool isSteep = rise > run;                                                                            \
    const T t = (isSteep ? run : rise) / (isSteep ? rise : run);                                                \
    const T usual = in_units(t * (t * t) * arctangent_tail(t * t) + t, halfTurn);                               \
    /* Two zeros and two infinities have an angle, but no ratio. */                                             \
    const T least = either(rise != run, usual, rise == 0 ? 0 : (T)(halfTurn / 4));                              \
    const T acute = isSteep ? (T)(halfTurn / 2) - least : least;                                                \
    return WITH_SIGN(as_##Bits(x) >= as_##Bits((T) - 0.0) ? (T)halfTurn - acute : acute, y);                    \
  }                                                                                                             \
                                                                                                                \
  /* asin(|x|) up to the limit, and acos(|x|) / 2 beyond it. */                                                 \
  HELPER T small_angle(T x, double halfTurn) {                                                                  \
    const bool isBeyond = MAGNITUDE(x) > SINE_LIMIT;                                                            \
    const T z = isBeyond ? (1 - MAGNITUDE(x)) / 2 : x * x;                                                      \
    const T s = either(isBeyond, quick_root(z), MAGNITUDE(x));                                                  \
    return in_units(s * z * arcsine_tail(z) + s, halfTurn);                                                     \
  }                                                                                                             \
                                                                                                                \
  HELPER T arcsine(T x, double halfTurn) {                                                                      \
    const T angle = small_angle(x, halfTurn);                                                                   \
    const T missingFromHalfPi = halfTurn == M_PI ? BY_TYPE(T, -0x1.777a5cp-25f, 0x1.1a62633145c07p-54) : -0.0f; \
    return WITH_SIGN(MAGNITUDE(x) > SINE_LIMIT ? (T)(halfTurn / 2) - 2 * angle + missingFromHalfPi : angle, x); \
  }                                                                                                             \
                                                                                                                \
  HELPER T arccosine(T x, double halfTurn) {                                                                    \
    const T angle = small_angle(x, halfTurn);                                                                   \
    return x > SINE_LIMIT    ? 2 * angle                                                                        \
           : x < -SINE_LIMIT ? (T)halfTurn - 2 * angle                                                          \
                             : (T)(halfTurn / 2) - WITH_SIGN(angle, x);                                         \
  }                                                                                                             \
                                                                                                                \
  IN_UNITS(T, , M_PI)                                                                                           \
  IN_UNITS(T, pi, 1)

#define IN_UNITS(T, suffix, halfTurn)                                      \
  BUILTIN T atan2##suffix(T y, T x) { return arctangent(y, x, halfTurn); } \
  BUILTIN T atan##suffix(T x) { return arctangent(x, (T)1, halfTurn); }    \
  BUILTIN T asin##suffix(T x) { return arcsine(x, halfTurn); }             \
  BUILTIN T acos##suffix(T x) { return arccosine(x, halfTurn); }
FOR_PRECISIONS(INVERSES)
