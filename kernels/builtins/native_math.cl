// The native_ functions, for targets that have nothing quicker than the exact ones.
#include "builtins.h"

#define NATIVE(name) \
  BUILTIN float native_##name(float x) { return name(x); }
NATIVE(exp)
NATIVE(exp2)
NATIVE(exp10)
NATIVE(log)
NATIVE(log2)
NATIVE(log10)
NATIVE(rsqrt)
NATIVE(sqrt)

BUILTIN float native_divide(float x, float y) { return x / y; }
