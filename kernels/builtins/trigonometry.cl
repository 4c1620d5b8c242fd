// sin(x) = (-1)^k sin(x - k pi) and cos(x) = (-1)^k sin((k + 1/2) pi - x), so one polynomial serves both.
#include "elementary.h"

// sin(r) on [-pi/2, pi/2], negated if the low bit of `flips` is set.
HELPER float sine_near_zero(float r, uint flips) {
  const float z = r * r;
  const float sine =
      r * (z * POLYNOMIAL(float, z, 0x1.5cfcf2p-19f, -0x1.9f62dcp-13f, 0x1.110e9p-7f, -0x1.55554ap-3f) + 1.0f);
  return as_float(as_uint(sine) ^ flips << 31);
}

HELPER float moderate(float x, bool isCosine) {
  const float rounded = FUSED(x, M_1_PI_F, isCosine ? -0.5f : 0.0f) + ROUNDER_F;
  const float k = rounded - ROUNDER_F + (isCosine ? 0.5f : 0.0f);
  const float r = FUSED(k, 0x1.ee59dap-49f, FUSED(k, 0x1.777a5cp-24f, FUSED(k, -0x1.921fb6p+1f, x)));
  return sine_near_zero(isCosine || k != 0 ? r : x, as_uint(rounded) + isCosine);
}

// Entry i is the 32 bits of 1 / (2 pi) that end at weight 2^-(8i + 2).
static constant uint kTurnBits[] = {0x00000000, 0x000000a2, 0x0000a2f9, 0x00a2f983, 0xa2f9836e, 0xf9836e4e, 0x836e4e44,
                                    0x6e4e4415, 0x4e441529, 0x441529fc, 0x1529fc27, 0x29fc2757, 0xfc2757d1, 0x2757d1f5,
                                    0x57d1f534, 0xd1f534dd, 0xf534ddc0, 0x34ddc0db, 0xddc0db62, 0xc0db6295, 0xdb629599,
                                    0x6295993c, 0x95993c43, 0x993c4390, 0x3c439041};

// Finds the fraction of a turn in 64-bit fixed point, from only the bits of 1 / (2 pi) that affect it.
RARE float huge(float x, bool isCosine) {
  const uint position = (as_uint(x) >> 23 & 0xff) - 120;
  const ulong mantissa = ((as_uint(x) & 0x7fffff) | 0x800000) << position % 8;
  constant uint* bits = kTurnBits + position / 8;
  ulong turn = (mantissa * bits[0] << 32) + mantissa * bits[4] + (mantissa * bits[8] >> 32);
  if (isCosine) turn += 1UL << 62;
  const ulong halfTurns = (turn + (1UL << 62)) >> 63;
  const float r = (float)((double)as_long(turn - (halfTurns << 63)) * (M_PI * 0x1p-63));
  return MAGNITUDE(x) == INFINITY ? NAN : sine_near_zero(r, halfTurns ^ (!isCosine && x < 0));
}

BUILTIN float native_sin(float x) { return moderate(x, false); }
BUILTIN float native_cos(float x) { return moderate(x, true); }

HELPER double moderate(double x, bool isCosine) {
  const double rounded = FUSED(x, M_1_PI, isCosine ? -0.5 : 0.0) + ROUNDER;
  const double k = rounded - ROUNDER + (isCosine ? 0.5 : 0.0);
  const double reduced =
      FUSED(k, 0x1.f1976b7ed8fbcp-109, FUSED(k, -0x1.1a62633145c07p-53, FUSED(k, -0x1.921fb54442d18p+1, x)));
  const double r = isCosine || k != 0 ? reduced : x;
  const double z = r * r;
  const double sine = r * (z * POLYNOMIAL(double, z, 0x1.882477b01fd2p-49, -0x1.ae42ed7c06e61p-41,
                                          0x1.6123ca74132ecp-33, -0x1.ae6454c897c86p-26, 0x1.71de3a5281ec3p-19,
                                          -0x1.a01a01a0147e7p-13, 0x1.11111111110cp-7, -0x1.5555555555555p-3) +
                           1.0);
  return as_double(as_ulong(sine) ^ (as_ulong(rounded) + isCosine) << 63);
}

BUILTIN double __libclc_sin(double x);
BUILTIN double __libclc_cos(double x);

RARE double huge(double x, bool isCosine) { return isCosine ? __libclc_cos(x) : __libclc_sin(x); }

#define ANY_SIZE(x, limit, isCosine)                    \
  ({                                                    \
    const __auto_type usual = moderate(x, isCosine);    \
    MAGNITUDE(x) > (limit) ? huge(x, isCosine) : usual; \
  })
BUILTIN float sin(float x) { return ANY_SIZE(x, 0x1p15f, false); }
BUILTIN float cos(float x) { return ANY_SIZE(x, 0x1p15f, true); }
BUILTIN double sin(double x) { return ANY_SIZE(x, 0x1p30, false); }
BUILTIN double cos(double x) { return ANY_SIZE(x, 0x1p30, true); }

#define SINCOS(T)                    \
  BUILTIN T sincos(T x, T* cosine) { \
    *cosine = cos(x);                \
    return sin(x);                   \
  }
SINCOS(float)
SINCOS(double)
