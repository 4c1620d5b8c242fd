// sin(x) = (-1)^k sin(x - k pi) and cos(x) = (-1)^k sin((k + 1/2) pi - x), so one polynomial serves both.
#include "elementary.h"

// (sin(r) / r - 1) / z, where z = r^2 and r is within pi/2 of zero.
HELPER float sine_tail(float z) {
  return POLYNOMIAL(float, z, 0x1.5cfcf2p-19f, -0x1.9f62dcp-13f, 0x1.110e9p-7f, -0x1.55554ap-3f);
}

HELPER double sine_tail(double z) {
  return POLYNOMIAL(double, z, 0x1.882477b01fd2p-49, -0x1.ae42ed7c06e61p-41, 0x1.6123ca74132ecp-33,
                    -0x1.ae6454c897c86p-26, 0x1.71de3a5281ec3p-19, -0x1.a01a01a0147e7p-13, 0x1.11111111110cp-7,
                    -0x1.5555555555555p-3);
}

// (cos(r) - 1) / z, where r is within pi/4 of zero, or 0.9 for a float.
HELPER float cosine_tail(float z) {
  return POLYNOMIAL(float, z, 0x1.98acb4p-16f, -0x1.6c07c2p-10f, 0x1.555542p-5f, -0.5f);
}

HELPER double cosine_tail(double z) {
  return POLYNOMIAL(double, z, -0x1.8ff86a8ccbdf7p-37, 0x1.1eea7cbf959b2p-29, -0x1.27e4f8e19b88p-22,
                    0x1.a01a019dddb46p-16, -0x1.6c16c16c15d5cp-10, 0x1.5555555555551p-5, -0.5);
}

// (tan(r) / r - 1) / z, where z = r^2 and r is within pi/4 of zero.
HELPER float tangent_tail(float z) {
  return POLYNOMIAL(float, z, 0x1.22feaap-8f, -0x1.392f4ep-15f, 0x1.66458ep-7f, 0x1.5c15b2p-6f, 0x1.baea66p-5f,
                    0x1.110d3ep-3f, 0x1.555562p-2f);
}

HELPER double tangent_tail(double z) {
  return POLYNOMIAL(double, z, 0x1.5f1396d564e56p-16, -0x1.7aa0ac3ea3e46p-15, 0x1.79335a6f1ae88p-14,
                    -0x1.c36a410a9c00ep-16, 0x1.1f164b26ac50fp-13, 0x1.d1fd7decc7cccp-13, 0x1.380456fd085d5p-11,
                    0x1.7d5a3190de1fap-10, 0x1.d6d94c6f4b5e4p-9, 0x1.226e11aa31599p-7, 0x1.664f49aeb85dfp-6,
                    0x1.ba1ba1b4499a8p-5, 0x1.11111111185adp-3, 0x1.55555555554efp-2);
}

#define PI_HIGH(T) ((T)M_PI)
#define PI_MIDDLE(T) BY_TYPE(T, -0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_LOW(T) BY_TYPE(T, -0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

#define MODERATE(T, Bits)                                                                                       \
  HELPER T negated_if_odd(T x, Bits count) { return as_##T(as_##Bits(x) ^ count << (8 * sizeof(T) - 1)); }      \
                                                                                                                \
  /* Rounding must not take it beyond 1, or its arccosine would be NaN. */                                      \
  HELPER T sine_near_zero(T r, Bits flips) {                                                                    \
    const T sine = r * (r * r * sine_tail(r * r) + 1);                                                          \
    return negated_if_odd(LIMITED(sine, -1, 1), flips);                                                         \
  }                                                                                                             \
                                                                                                                \
  HELPER T less_half_turns(T x, T k) {                                                                          \
    return FUSED(k, -PI_LOW(T), FUSED(k, -PI_MIDDLE(T), FUSED(k, -PI_HIGH(T), x)));                             \
  }                                                                                                             \
                                                                                                                \
  HELPER T moderate(T x, bool isCosine) {                                                                       \
    const T rounded = FUSED(x, (T)M_1_PI, (T)(isCosine ? -0.5f : 0.0f)) + ROUNDER_OF(T);                        \
    const T k = rounded - ROUNDER_OF(T) + (isCosine ? 0.5f : 0.0f);                                             \
    return sine_near_zero(either(isCosine || k != 0, less_half_turns(x, k), x), as_##Bits(rounded) + isCosine); \
  }                                                                                                             \
                                                                                                                \
  /* Both come from one reduction, by quarter turns. */                                                         \
  HELPER T moderate_pair(T x, private T* cosine) {                                                              \
    const T rounded = FUSED(x, (T)M_2_PI, ROUNDER_OF(T));                                                       \
    const T k = FUSED(rounded, (T)0.5, -ROUNDER_OF(T) / 2);                                                     \
    const T r = either(k != 0, less_half_turns(x, k), x), z = r * r;                                            \
    const T across = r * (z * sine_tail(z) + 1), along = z * cosine_tail(z) + 1;                                \
    const Bits quarters = as_##Bits(rounded);                                                                   \
    *cosine = negated_if_odd(quarters & 1 ? across : along, (quarters + 1) >> 1);                               \
    return negated_if_odd(quarters & 1 ? along : across, quarters >> 1);                                        \
  }                                                                                                             \
                                                                                                                \
  /* tan(r + low), a quarter turn on if `isTurned`. */                                                          \
  HELPER T tangent_near_zero(T r, T low, bool isTurned) {                                                       \
    const T z = r * r;                                                                                          \
    const T tangent = r + (z * (r * tangent_tail(z) + low) + low);                                              \
    return isTurned ? -quick_reciprocal(tangent) : tangent;                                                     \
  }                                                                                                             \
                                                                                                                \
  HELPER T moderate_tangent(T x) {                                                                              \
    const T rounded = FUSED(x, (T)M_2_PI, ROUNDER_OF(T));                                                       \
    const T k = (rounded - ROUNDER_OF(T)) / 2;                                                                  \
    const T exact = FUSED(k, -PI_HIGH(T), x);                                                                   \
    /* Not fused, so that both roundings can be recovered. */                                                   \
    const T middle = k * PI_MIDDLE(T);                                                                          \
    const T r = exact - middle;                                                                                 \
    const T low = (exact - r - middle) + FUSED(k, -PI_MIDDLE(T), middle) - k * PI_LOW(T);                       \
    return either(x == 0, x, tangent_near_zero(r, low, as_##Bits(rounded) & 1));                                \
  }
FOR_PRECISIONS(MODERATE)

// Entry i is the 32 bits of 1 / (2 pi) that end at weight 2^-(8i + 2).
static constant uint kTurnBits[] = {0x00000000, 0x000000a2, 0x0000a2f9, 0x00a2f983, 0xa2f9836e, 0xf9836e4e, 0x836e4e44,
                                    0x6e4e4415, 0x4e441529, 0x441529fc, 0x1529fc27, 0x29fc2757, 0xfc2757d1, 0x2757d1f5,
                                    0x57d1f534, 0xd1f534dd, 0xf534ddc0, 0x34ddc0db, 0xddc0db62, 0xc0db6295, 0xdb629599,
                                    0x6295993c, 0x95993c43, 0x993c4390, 0x3c439041};

// Finds the fraction of a turn in 64-bit fixed point, from only the bits of 1 / (2 pi) that affect it.
HELPER ulong fraction_of_turn(float x) {
  const uint position = (as_uint(x) >> 23 & 0xff) - 120;
  const ulong mantissa = ((as_uint(x) & 0x7fffff) | 0x800000) << position % 8;
  constant uint* bits = kTurnBits + position / 8;
  return (mantissa * bits[0] << 32) + mantissa * bits[4] + (mantissa * bits[8] >> 32);
}

HELPER double radians_of(ulong turn) { return (double)as_long(turn) * (M_PI * 0x1p-63); }

RARE float huge(float x, bool isCosine) {
  const ulong turn = fraction_of_turn(x) + (isCosine ? 1UL << 62 : 0);
  const ulong halfTurns = (turn + (1UL << 62)) >> 63;
  const float r = radians_of(turn - (halfTurns << 63));
  return MAGNITUDE(x) == INFINITY ? NAN : sine_near_zero(r, (uint)halfTurns ^ (!isCosine && x < 0));
}

RARE float huge_tangent(float x) {
  const ulong turn = x < 0 ? -fraction_of_turn(x) : fraction_of_turn(x);
  const ulong quarterTurns = (turn + (1UL << 61)) >> 62;
  const double r = radians_of(turn - (quarterTurns << 62));
  return MAGNITUDE(x) == INFINITY ? NAN : tangent_near_zero((float)r, (float)(r - (float)r), quarterTurns & 1);
}

BUILTIN float native_sin(float x) { return moderate(x, false); }
BUILTIN float native_cos(float x) { return moderate(x, true); }

BUILTIN double __libclc_sin(double x);
BUILTIN double __libclc_cos(double x);
BUILTIN double __libclc_tan(double x);

RARE double huge(double x, bool isCosine) { return isCosine ? __libclc_cos(x) : __libclc_sin(x); }
RARE double huge_tangent(double x) { return __libclc_tan(x); }

#define IS_HUGE(T, x) (MAGNITUDE(x) > BY_TYPE(T, 0x1p20f, 0x1p30))

#define ANY_SIZE(T, name, ifModerate, ifHuge) \
  BUILTIN T name(T x) {                       \
    const T usual = ifModerate;               \
    return IS_HUGE(T, x) ? ifHuge : usual;    \
  }

#define TRIGONOMETRY(T, Bits)                                                                                  \
  ANY_SIZE(T, sin, moderate(x, false), huge(x, false))                                                         \
  ANY_SIZE(T, cos, moderate(x, true), huge(x, true))                                                           \
  ANY_SIZE(T, tan, moderate_tangent(x), huge_tangent(x))                                                       \
                                                                                                               \
  BUILTIN T sincos(T x, T* cosine) {                                                                           \
    T other, sine = moderate_pair(x, &other);                                                                  \
    if (IS_HUGE(T, x)) sine = huge(x, false), other = huge(x, true);                                           \
    *cosine = other;                                                                                           \
    return sine;                                                                                               \
  }                                                                                                            \
                                                                                                               \
  /* x less the nearest even number, which is exact. */                                                        \
  HELPER T within_one(T x) { return x - 2 * NEAREST(x / 2); }                                                  \
                                                                                                               \
  /* sin(pi r) on [-1/2, 1/2]. */                                                                              \
  HELPER T sinpi_near_zero(T r) { return sine_near_zero(r * PI_HIGH(T), (Bits)0); }                            \
                                                                                                               \
  BUILTIN T sinpi(T x) {                                                                                       \
    const T r = within_one(x);                                                                                 \
    const T folded = MAGNITUDE(r) > 0.5f ? WITH_SIGN((T)1, r) - r : r;                                         \
    return sinpi_near_zero(folded == 0 ? WITH_SIGN((T)0, x) : folded);                                         \
  }                                                                                                            \
                                                                                                               \
  BUILTIN T cospi(T x) { return sinpi_near_zero(0.5f - MAGNITUDE(within_one(x))); }                            \
                                                                                                               \
  BUILTIN T tanpi(T x) {                                                                                       \
    const T r = within_one(x);                                                                                 \
    const T quarterTurns = NEAREST(2 * r);                                                                     \
    const T rest = r - quarterTurns / 2;                                                                       \
    const T angle = rest * PI_HIGH(T);                                                                         \
    const bool isTurned = MAGNITUDE(quarterTurns) == 1;                                                        \
    const T usual = tangent_near_zero(angle, FUSED(rest, PI_HIGH(T), -angle) + rest * PI_MIDDLE(T), isTurned); \
    /* Zeros and poles have the sign of sinpi(x) / cospi(x). */                                                \
    return either(rest != 0, usual, WITH_SIGN(usual, either(isTurned, r, r == 0 ? x : -x)));                   \
  }
FOR_PRECISIONS(TRIGONOMETRY)
