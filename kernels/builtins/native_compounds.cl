// The native_ functions that are made of others. In the same file as those, they would inline the common forms before
// a target could replace them.
#include "builtins.h"

BUILTIN float native_tan(float x) { return native_divide(native_sin(x), native_cos(x)); }
BUILTIN float native_recip(float x) { return native_divide(1.0f, x); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
