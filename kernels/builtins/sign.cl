// libclc's gives a negative NaN the sign -0.
#include "elementary.h"

#define SIGN(T, Bits) \
  BUILTIN T sign(T x) { return isnan(x) ? 0 : WITH_SIGN(x == 0 ? (T)0 : (T)1, x); }
FOR_PRECISIONS(SIGN)
