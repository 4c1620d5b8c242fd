// A quotient of moderate size needs one division. libclc's loops take the rest.
#include "elementary.h"

BUILTIN double __libclc_fmod(double x, double y);
BUILTIN double __libclc_remquo(double x, double y, int* quotient);

// A double holds any float as a normal number, and divides 29 more bits at once.
HELPER float long_fmod(float x, float y) { return fmod((double)x, (double)y); }
HELPER float long_remquo(float x, float y, int* quotient) { return remquo((double)x, (double)y, quotient); }

HELPER double long_fmod(double x, double y) { return __libclc_fmod(x, y); }
HELPER double long_remquo(double x, double y, int* quotient) { return __libclc_remquo(x, y, quotient); }

#define REMAINDERS(T, Bits)                                                                                \
  /* Whether |x| / |y| is moderate. If so, gives its whole part and the exact rest. */                     \
  HELPER bool divide_once(T x, T y, private T* whole, private T* rest) {                                   \
    /* Raised by more than a division's error, so that its whole part is right or one too large. */        \
    const T ratio = MAGNITUDE(x) * (quick_reciprocal(MAGNITUDE(y)) * (1 + BY_TYPE(T, 0x1p-20f, 0x1p-49))); \
    const T guess = __builtin_elementwise_trunc(ratio);                                                    \
    const T left = FUSED(-guess, MAGNITUDE(y), MAGNITUDE(x));                                              \
    *whole = left < 0 ? guess - 1 : guess;                                                                 \
    *rest = left < 0 ? left + MAGNITUDE(y) : left;                                                         \
    return (ratio < BY_TYPE(T, 0x1p18f, 0x1p47)) & (MAGNITUDE(y) < BY_TYPE(T, 0x1p126f, 0x1p1022));        \
  }                                                                                                        \
                                                                                                           \
  BUILTIN T fmod(T x, T y) {                                                                               \
    T whole, rest;                                                                                         \
    return divide_once(x, y, &whole, &rest) ? WITH_SIGN(rest, x) : long_fmod(x, y);                        \
  }                                                                                                        \
                                                                                                           \
  BUILTIN T remquo(T x, T y, int* quotient) {                                                              \
    T whole, rest;                                                                                         \
    if (!divide_once(x, y, &whole, &rest)) return long_remquo(x, y, quotient);                             \
    const uint lowBits = as_##Bits(whole + ROUNDER_OF(T));                                                 \
    const bool roundsUp = (2 * rest > MAGNITUDE(y)) | ((2 * rest == MAGNITUDE(y)) & lowBits);              \
    const int size = (lowBits + roundsUp) & 0x7f;                                                          \
    *quotient = (x < 0) != (y < 0) ? -size : size;                                                         \
    return (roundsUp ? rest - MAGNITUDE(y) : rest) * WITH_SIGN((T)1, x);                                   \
  }                                                                                                        \
                                                                                                           \
  BUILTIN T remainder(T x, T y) {                                                                          \
    int quotient;                                                                                          \
    return remquo(x, y, &quotient);                                                                        \
  }
FOR_PRECISIONS(REMAINDERS)
