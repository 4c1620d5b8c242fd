#include "elementary.h"

#define CUBE_ROOT(T, Bits)                                                                               \
  /* Takes r = a^(-1/3) (1 - d)^(1/3) closer to a^(-1/3), by the binomial series. */                     \
  HELPER T refine_inverse_root(T a, T r) {                                                               \
    const T d = 1 - a * r * (r * r);                                                                     \
    return r * d * POLYNOMIAL(T, d, 14.0 / 81, 2.0 / 9, 1.0 / 3) + r;                                    \
  }                                                                                                      \
                                                                                                         \
  BUILTIN T cbrt(T x) {                                                                                  \
    /* Keeps clear of both subnormals and overflow. */                                                   \
    const bool isSmall = MAGNITUDE(x) < 1;                                                               \
    const T a = MAGNITUDE(x) * (isSmall ? 0x1p96f : 0x1p-96f);                                           \
    /* A number's bits are nearly its logarithm. The offset centres the error of that, at 3.5%. */       \
    const uint shift = 8 * sizeof(T) - 32;                                                               \
    const Bits origin = as_##Bits((T)1) / 3 * 4 - ((Bits)1 << FRACTION_BITS(T)) / 15;                    \
    T r = refine_inverse_root(a, as_##T(origin - ((Bits)((uint)(as_##Bits(a) >> shift) / 3) << shift))); \
    if (sizeof(T) > sizeof(float)) r = refine_inverse_root(a, r);                                        \
    const T rough = a * (r * r);                                                                         \
    const T root = (a - rough * rough * rough) * (r * r * (T)(1.0 / 3)) + rough;                         \
    return either(a > 0 && a < INFINITY, WITH_SIGN(root * (isSmall ? 0x1p-32f : 0x1p32f), x), x);        \
  }
FOR_PRECISIONS(CUBE_ROOT)
