// Shared by the exponential, logarithmic and trigonometric functions.
//
// These replace libclc's, which look values up in tables and so need gathers on a CPU. They are polynomials and
// selects, which cost the same at any width and give the same bits. The coefficients are minimax fits of the stated
// function over the stated range.
#ifndef CRULLER_ELEMENTARY_H
#define CRULLER_ELEMENTARY_H

#include "builtins.h"

#define FUSED __builtin_elementwise_fma
#define MAGNITUDE __builtin_elementwise_abs

// Coefficients run from the highest power down.
#define POLYNOMIAL(T, x, ...)                                                                                       \
  ({                                                                                                                \
    const T coefficients[] = {__VA_ARGS__};                                                                         \
    T sum = coefficients[0];                                                                                        \
    _Pragma("unroll") for (uint i = 1; i < sizeof coefficients / sizeof(T); ++i) sum = sum * (x) + coefficients[i]; \
    sum;                                                                                                            \
  })

// Adding this rounds to an integer, and leaves that integer in the low bits.
#define ROUNDER_F 0x1.8p23f
#define ROUNDER 0x1.8p52

// NaN passes through.
#define LIMITED(x, low, high) ((x) > (high) ? (high) : (x) < (low) ? (low) : (x))

#endif
