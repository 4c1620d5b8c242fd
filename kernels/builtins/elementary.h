// Shared by the maths functions.
//
// These replace libclc's, which look values up in tables and so need gathers on a CPU. They are polynomials and
// selects, which cost the same at any width and give the same bits. The coefficients are minimax fits of the stated
// function over the stated range.
#ifndef CRULLER_ELEMENTARY_H
#define CRULLER_ELEMENTARY_H

#include "builtins.h"

#define FUSED __builtin_elementwise_fma
#define MAGNITUDE __builtin_elementwise_abs
#define WITH_SIGN __builtin_elementwise_copysign
#define NEAREST __builtin_elementwise_rint

// Each type with the unsigned integer of its size.
#define FOR_PRECISIONS(M) \
  M(float, uint)          \
  M(double, ulong)
#define BY_TYPE(T, ifFloat, ifDouble) __builtin_choose_expr(sizeof(T) == sizeof(float), ifFloat, ifDouble)
#define FRACTION_BITS(T) BY_TYPE(T, 23, 52)

// Coefficients run from the highest power down. A long polynomial starts as two chains in x^2, which halves the wait
// for each step; its last terms decide the error, and are added one by one.
#define POLYNOMIAL(T, x, ...)                                                                       \
  ({                                                                                                \
    const T coefficients[] = {__VA_ARGS__}, at = (x);                                               \
    const uint count = sizeof coefficients / sizeof(T), paired = count < 10 ? 2 : (count - 2) & ~1; \
    T sum = coefficients[0], other = coefficients[1];                                               \
    _Pragma("unroll") for (uint i = 2; i < paired; i += 2) {                                        \
      sum = sum * (at * at) + coefficients[i];                                                      \
      other = other * (at * at) + coefficients[i + 1];                                              \
    }                                                                                               \
    sum = sum * at + other;                                                                         \
    _Pragma("unroll") for (uint i = paired; i < count; ++i) sum = sum * at + coefficients[i];       \
    sum;                                                                                            \
  })

// Adding this rounds to an integer, and leaves that integer in the low bits.
#define ROUNDER_F 0x1.8p23f
#define ROUNDER 0x1.8p52
#define ROUNDER_OF(T) BY_TYPE(T, ROUNDER_F, ROUNDER)

// The first part of ln 2 has few bits, so its product with an exponent is exact even without a fused multiply-add.
#define LN2_HIGH(T) BY_TYPE(T, 0x1.62e4p-1f, 0x1.62e42feep-1)
#define LN2_LOW(T) BY_TYPE(T, 0x1.7f7d1cp-20f, 0x1.a39ef35793c76p-33)

// Within an ulp, unless x or the result is subnormal.
HELPER float quick_reciprocal(float x) { return native_recip(x); }
HELPER double quick_reciprocal(double x) { return 1 / x; }

// NaN passes through.
#define LIMITED(x, low, high) ((x) > (high) ? (high) : (x) < (low) ? (low) : (x))

// Unlike ?:, which can draw a long computation into one arm, this never becomes a branch.
#define EITHER(T, Bits) \
  HELPER T either(bool condition, T yes, T no) { return condition ? yes : no; }
FOR_PRECISIONS(EITHER)

#endif
