// The steps of a logarithm, which the powers share.
#ifndef CRULLER_LOGARITHMS_H
#define CRULLER_LOGARITHMS_H

#include "elementary.h"

// Splits a positive number into m * 2^exponent, with m between sqrt(1/2) and sqrt(2).
#define SPLIT(T, Bits)                                                                                   \
  HELPER T split_normal(T x, private T* exponent) {                                                      \
    const Bits whole = (as_##Bits(x) - as_##Bits((T)M_SQRT1_2)) >> FRACTION_BITS(T) << FRACTION_BITS(T); \
    *exponent = (int)(BY_TYPE(T, (int)whole, (long)whole) >> FRACTION_BITS(T));                          \
    return as_##T(as_##Bits(x) - whole);                                                                 \
  }                                                                                                      \
                                                                                                         \
  HELPER T split(T x, private T* exponent) {                                                             \
    const bool isSubnormal = x < BY_TYPE(T, FLT_MIN, DBL_MIN);                                           \
    const T m = split_normal(isSubnormal ? x * 0x1p54f : x, exponent);                                   \
    *exponent -= isSubnormal ? 54.0f : 0.0f;                                                             \
    return m;                                                                                            \
  }
FOR_PRECISIONS(SPLIT)

#define OR_SPECIAL_LOG(x, usual) either((x) > 0 && (x) < INFINITY, usual, (x) == 0 ? -INFINITY : (x) > 0 ? (x) : NAN)

#endif
