#include "../builtins.h"

// Float alone would round the sum twice, and x86 cannot convert vectors of doubles to half. Here the product is exact,
// and an inexact sum is rounded to odd, so that rounding it again to half does no harm.
BUILTIN half fma(half x, half y, half z) {
  const float product = (float)x * (float)y, sum = product + z;
  const float added = sum - product;
  const float error = (product - (sum - added)) + (z - added);
  const int towardsZero = as_int(sum) + ((as_int(error) ^ as_int(sum)) >> 31);
  return error < 0 || error > 0 ? as_float(towardsZero | 1) : sum;
}
