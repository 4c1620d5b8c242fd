// Apart from the functions that call them, which would otherwise inline these before a target could replace them.
#include "builtins.h"

#define DOT(Result, A, B, signs) \
  BUILTIN Result dot(A##4 a, B##4 b) { return SUM_OF_PRODUCTS(a, b); }
FOR_BYTE_PAIRS(DOT)
