#include "elementary.h"

// Stirling's series holds from here up.
#define LARGE 4

// 1 / gamma(1 + z) on [-1/2, 1/2].
HELPER float inverse_gamma(float z) {
  return POLYNOMIAL(float, z, -0x1.20b78ap-10f, 0x1.d1d31ap-8f, -0x1.3b9e7ap-7f, -0x1.598a58p-5f, 0x1.551274p-3f,
                    -0x1.5817cp-5f, -0x1.4fcf4p-1f, 0x1.2788dp-1f, 1.0f);
}

HELPER double inverse_gamma(double z) {
  return POLYNOMIAL(double, z, -0x1.b017fc06d53c5p-23, 0x1.316f2b33b6819p-20, -0x1.5016241e720fp-20,
                    -0x1.51d55f41d43fcp-16, 0x1.0c8a9c9e4838dp-13, -0x1.c364d9dec4f47p-13, -0x1.3171133299deep-10,
                    0x1.d919c50ea1d01p-8, -0x1.3b4af283fdfb6p-7, -0x1.59af103c1277p-5, 0x1.5512320b43da7p-3,
                    -0x1.5815e8fa278a6p-5, -0x1.4fcf4026afa2dp-1, 0x1.2788cfc6fb619p-1, 1.0);
}

// ln gamma(t) / ((t - 1) u), where u = (t - 2) / (t + 2) and t is between 1 and LARGE.
HELPER float log_gamma_without_zeros(float u) {
  return POLYNOMIAL(float, u, 0x1.0b48c6p-2f, 0x1.a5bbp-7f, 0x1.0d295ap-2f, 0x1.235cbap-6f, 0x1.7786ap-2f,
                    0x1.1d6762p-5f, 0x1.2e75dp-1f, 0x1.6080fp-4f, 0x1.b0ee6p0f);
}

HELPER double log_gamma_without_zeros(double u) {
  return POLYNOMIAL(double, u, 0x1.4be9034da3b47p-3, 0x1.ad7d8499b4291p-9, 0x1.552f3aa0ecb74p-4, 0x1.0d67ef1603e5dp-9,
                    0x1.def00f6bb498dp-4, 0x1.91e7fa5c13215p-9, 0x1.0763e2e74cc38p-3, 0x1.fb1227dd0e737p-9,
                    0x1.2f1564121c3dp-3, 0x1.524aa0137c029p-8, 0x1.63e8feffb37bbp-3, 0x1.d955f75e37cecp-8,
                    0x1.af38fba4d0b34p-3, 0x1.62b0fb7cab514p-7, 0x1.11aadd0428be9p-2, 0x1.26439d210725bp-6,
                    0x1.77625340c071dp-2, 0x1.1d5bba0c1393dp-5, 0x1.2e75f633db9ddp-1, 0x1.6080fd36832ecp-4,
                    0x1.b0ee6072093cep0);
}

// ln gamma(x) - (x - 1/2) ln x + x - ln sqrt(2 pi), where r = 1 / x and x is at least LARGE.
HELPER float stirling_tail(float r) {
  return r * POLYNOMIAL(float, r* r, 0x1.856662p-11f, -0x1.6befbcp-9f, 0x1.555554p-4f);
}

HELPER double stirling_tail(double r) {
  return r * POLYNOMIAL(double, r* r, 0x1.2e0485e82bd2bp-5, -0x1.2f97cab902121p-6, 0x1.7eea6cb5cf2c5p-8,
                        -0x1.f1c79e262d9c7p-10, 0x1.b91f53740ffa9p-11, -0x1.3812ea7eb958p-11, 0x1.a01a00bb36929p-11,
                        -0x1.6c16c16bf4e1bp-9, 0x1.5555555555554p-4);
}

#define ROOT_OF_TWO_PI 0x1.40d931ff62706p1
#define LN_ROOT_OF_TWO_PI 0x1.d67f1c864beb5p-1

#define GAMMAS(T, Bits)                                                                                        \
  HELPER bool is_pole(T x) { return (x <= 0) & (NEAREST(x) == x); }                                            \
                                                                                                               \
  /* Steps to within a half of 1 by gamma(x + 1) = x gamma(x). Every factor is exact. */                       \
  HELPER T small_gamma(T x) {                                                                                  \
    const T whole = NEAREST(x), z = x - whole;                                                                 \
    const T step = WITH_SIGN((T)1, x), count = whole > 0 ? whole - 1 : -whole;                                 \
    T product = whole > 0 ? 1 : z;                                                                             \
    for (T i = 1; i <= count; ++i) product *= z + i * step;                                                    \
    return either(whole > 0, product, (T)1) / (either(whole > 0, (T)1, product) * inverse_gamma(z));           \
  }                                                                                                            \
                                                                                                               \
  /* The power is split in two, since it overflows long before gamma does. */                                  \
  HELPER T large_gamma(T x) {                                                                                  \
    const T size = __builtin_elementwise_min(MAGNITUDE(x), BY_TYPE(T, 44.0f, 200.0));                          \
    const T root = powr(size, (size - 0.5f) / 2);                                                              \
    const T rest = root * exp(-size) * (exp(stirling_tail(quick_reciprocal(size))) * (T)ROOT_OF_TWO_PI);       \
    return x > 0 ? rest * root : (T) - M_PI / (x * sinpi(x) * rest) / root;                                    \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T tgamma(T x) {                                                                                      \
    const T usual = MAGNITUDE(x) >= 12 ? large_gamma(x) : small_gamma(x);                                      \
    return either(is_pole(x), x == 0 ? WITH_SIGN((T)INFINITY, x) : NAN, usual);                                \
  }                                                                                                            \
                                                                                                               \
  /* For x >= 0. The three ranges share a division and a logarithm. */                                         \
  HELPER T positive_log_gamma(T x) {                                                                           \
    const bool isBelowOne = x < 1, isLarge = x >= LARGE;                                                       \
    const T logarithm = log(x);                                                                                \
    const T reciprocal = quick_reciprocal(x + (isLarge ? 0 : isBelowOne ? 3.0f : 2.0f));                       \
    const T u = (x - (isBelowOne ? 1.0f : 2.0f)) * reciprocal;                                                 \
    const T small = (isBelowOne ? x : x - 1) * u * log_gamma_without_zeros(u) + (isBelowOne ? -logarithm : 0); \
    const T large = (x - 0.5f) * (logarithm - 1) + (stirling_tail(reciprocal) + (T)(LN_ROOT_OF_TWO_PI - 0.5)); \
    return either(isLarge, large, small);                                                                      \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T lgamma(T x) {                                                                                      \
    const T positive = positive_log_gamma(x < 0 ? 1 - x : x);                                                  \
    if (!(x < 0)) return positive;                                                                             \
    return either(is_pole(x), (T)INFINITY, -log(MAGNITUDE(sinpi(x)) * (T)M_1_PI) - positive);                  \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T lgamma_r(T x, int* sign) {                                                                         \
    const T whole = __builtin_elementwise_floor(x);                                                            \
    *sign = is_pole(x) ? 0 : x < 0 && NEAREST(whole / 2) != whole / 2 ? -1 : 1;                                \
    return lgamma(x);                                                                                          \
  }
FOR_PRECISIONS(GAMMAS)
