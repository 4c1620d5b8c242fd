#include "elementary.h"

// ln(erfc(a)) / a, on [0, 4] for float and [0, 6] for double, where erf reaches 1. It is only as exact as erf needs.
HELPER float log_erfc_slope(float a) {
  return POLYNOMIAL(float, a, -0x1.1e5506p-15f, 0x1.638662p-12f, -0x1.2d9a1ep-10f, -0x1.5194aep-12f, 0x1.3da3aep-6f,
                    -0x1.a53238p-4f, -0x1.45f266p-1f, -0x1.20dd76p+0f);
}

HELPER double log_erfc_slope(double a) {
  return POLYNOMIAL(double, a, 0x1.d5c292f2044d9p-44, -0x1.4b3fcbbc8130bp-38, 0x1.aedac6fbc7296p-34,
                    -0x1.57a35737a21b9p-30, 0x1.7853cf00e12c1p-27, -0x1.2b51a36f80c8fp-24, 0x1.62e57030d1d27p-22,
                    -0x1.39432d9010421p-20, 0x1.88649c5568cccp-19, -0x1.1841e26c39c23p-18, -0x1.27d5274c2beddp-19,
                    0x1.e48835900d421p-16, -0x1.0c9701fcbc885p-14, -0x1.b5452553b2e6fp-16, 0x1.356caac0e8e1bp-11,
                    -0x1.bca73fdf27af5p-10, 0x1.b6b764301275p-13, 0x1.3966856faf686p-6, -0x1.a4f4e2a14cbf8p-4,
                    -0x1.45f306dc9cc1p-1, -0x1.20dd750429b6cp+0);
}

#define ERFC_OFFSET(T) BY_TYPE(T, 2.0f, 4.0)
// Here erfc has rounded to zero.
#define ERFC_END(T) BY_TYPE(T, 10.5f, 27.5)

// (a + offset) e^(a^2) erfc(a) for a from 0 to the end, where t = a / (a + offset) - 1/2.
HELPER float scaled_erfc(float t) {
  return POLYNOMIAL(float, t, -0x1.e4e71cp-4f, -0x1.8c910ap-4f, 0x1.8673f4p-3f, 0x1.a5f16p-3f, -0x1.5ffb6p-2f,
                    -0x1.2a7a7cp-2f, 0x1.1e2d46p+0f, -0x1.5fd39p+0f, 0x1.058672p+0f);
}

HELPER double scaled_erfc(double t) {
  return POLYNOMIAL(double, t, -0x1.f877146fb4247p-8, 0x1.9692018cf2983p-9, 0x1.c8c72b5fc4bfbp-6, -0x1.7d6bbd7994282p-7,
                    -0x1.bc1dc7855bac1p-5, 0x1.82634a3b88a13p-5, 0x1.3a3f9883fffd1p-4, -0x1.3c985ba7e1ab2p-3,
                    -0x1.e74b05dff336cp-7, 0x1.72cfa0e24ad1fp-2, -0x1.dd289466cb31ep-2, -0x1.269b8c59473f1p-3,
                    0x1.908f47edd5c23p+0, -0x1.b00c050cab435p+1, 0x1.38dbd2c7abec1p+2, -0x1.645fd8a505e03p+2,
                    0x1.52cac23714162p+2, -0x1.14eacb1acf982p+2, 0x1.8be202d26c659p+1, -0x1.f3fe31ecb49d7p+0,
                    0x1.18932bf08e155p+0);
}

#define ERROR_FUNCTIONS(T, Bits)                                                        \
  BUILTIN T erf(T x) {                                                                  \
    const T end = BY_TYPE(T, 4, 6);                                                     \
    const T a = MAGNITUDE(x) > end ? end : MAGNITUDE(x);                                \
    return WITH_SIGN(expm1(a * log_erfc_slope(a)), x);                                  \
  }                                                                                     \
                                                                                        \
  BUILTIN T erfc(T x) {                                                                 \
    const T a = MAGNITUDE(x) > ERFC_END(T) ? ERFC_END(T) : MAGNITUDE(x);                \
    const T reciprocal = 1 / (a + ERFC_OFFSET(T));                                      \
    const T scaled = scaled_erfc(a * reciprocal - 0.5f) * reciprocal;                   \
    /* The exponential magnifies the rounding of the square, so that is made up for. */ \
    const T square = a * a;                                                             \
    const T result = exp(-square) * (scaled * FUSED(-a, a, square) + scaled);           \
    return either(x == 0, (T)1, either(x < 0, 2 - result, result));                     \
  }
FOR_PRECISIONS(ERROR_FUNCTIONS)
