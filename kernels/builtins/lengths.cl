#include "elementary.h"

// The sum of squares is taken again, scaled by a power of two if it overflowed or came near the subnormals.
#define LENGTH(T, N)                                                                                                  \
  BUILTIN T length(T##N p) {                                                                                          \
    const T large = BY_TYPE(T, 0x1p100f, 0x1p600), small = BY_TYPE(T, 0x1p-100f, 0x1p-600);                           \
    const T plain = dot(p, p);                                                                                        \
    const T##N scaled = p * (plain < small ? large : plain == INFINITY ? small : 1);                                  \
    return __builtin_elementwise_sqrt(dot(scaled, scaled)) * (plain < small ? small : plain == INFINITY ? large : 1); \
  }                                                                                                                   \
                                                                                                                      \
  BUILTIN T distance(T##N a, T##N b) { return length(a - b); }
#define LENGTHS(T, Bits) \
  LENGTH(T, 2)           \
  LENGTH(T, 3)           \
  LENGTH(T, 4)
FOR_PRECISIONS(LENGTHS)
