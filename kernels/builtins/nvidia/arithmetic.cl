// Arithmetic that the GPU has single instructions for.
#include "target.h"

// Whole vectors, so that halves are paired.
#define FUSED_HALVES(N, ...) \
  BUILTIN half##N fma(half##N x, half##N y, half##N z) { return __builtin_elementwise_fma(x, y, z); }
FOR_WIDTHS(FUSED_HALVES)

// Rounded towards zero, the sum reaches the next whole number only if x is at least half way there.
PURE float add_towards_zero(float x, float y) INTRINSIC("nvvm.add.rz.f");
BUILTIN float round(float x) {
  return __builtin_elementwise_trunc(add_towards_zero(x, __builtin_elementwise_copysign(0.5f, x)));
}

// The instruction rounds, saturates, and turns NaN into 0.
#define TO_WORD(T, mode, instruction)                              \
  PURE T to_##T##mode(float x) INTRINSIC("nvvm." instruction);     \
  BUILTIN T convert_##T##mode(float x) { return to_##T##mode(x); } \
  BUILTIN T convert_##T##_sat##mode(float x) { return to_##T##mode(x); }
#define TO_WORDS(T, instruction)      \
  TO_WORD(T, _rte, instruction ".rn") \
  TO_WORD(T, _rtz, instruction ".rz") \
  TO_WORD(T, _rtn, instruction ".rm") \
  TO_WORD(T, _rtp, instruction ".rp") \
  BUILTIN T convert_##T##_sat(float x) { return to_##T##_rtz(x); }
TO_WORDS(int, "f2i")
TO_WORDS(uint, "f2ui")

#define HIGH_PRODUCT(T, instruction)                        \
  PURE T high_##T(T x, T y) INTRINSIC("nvvm." instruction); \
  BUILTIN T mul_hi(T x, T y) { return high_##T(x, y); }     \
  BUILTIN T mad_hi(T x, T y, T z) { return (ulong)high_##T(x, y) + z; }
HIGH_PRODUCT(long, "mulhi.ll")
HIGH_PRODUCT(ulong, "mulhi.ull")

PURE uint add_distance(int x, int y, int sum) INTRINSIC("nvvm.sad.i");
#define DISTANCE(T, Unsigned) \
  BUILTIN Unsigned abs_diff(T x, T y) { return add_distance(x, y, 0); }
DISTANCE(char, uchar)
DISTANCE(uchar, uchar)
DISTANCE(short, ushort)
DISTANCE(ushort, ushort)
DISTANCE(int, uint)

PURE int dot_uu(uint a, uint b, int sum) INTRINSIC("nvvm.idp4a.u.u");
PURE int dot_ss(uint a, uint b, int sum) INTRINSIC("nvvm.idp4a.s.s");
PURE int dot_us(uint a, uint b, int sum) INTRINSIC("nvvm.idp4a.u.s");
PURE int dot_su(uint a, uint b, int sum) INTRINSIC("nvvm.idp4a.s.u");
#define DOT(Result, A, B, signs)                                                                          \
  BUILTIN Result dot(A##4 a, B##4 b) {                                                                    \
    return __cruller_capability() >= 61 ? dot_##signs(as_uint(a), as_uint(b), 0) : SUM_OF_PRODUCTS(a, b); \
  }
FOR_BYTE_PAIRS(DOT)
