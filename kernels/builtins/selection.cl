#include "builtins.h"

// One lane of a vector select.
#define SELECT_LANE(T, Signed, Unsigned)                                                              \
  BUILTIN T __cruller_select_lane(T no, T yes, Signed condition) { return condition < 0 ? yes : no; } \
  BUILTIN T __cruller_select_lane(T no, T yes, Unsigned condition) { return (Signed)condition < 0 ? yes : no; }
FOR_SIZED_SCALARS(SELECT_LANE)

#define SHUFFLES(T, Unsigned, From, To)                                                  \
  BUILTIN T##To shuffle(T##From x, Unsigned##To mask) {                                  \
    T##To result;                                                                        \
    _Pragma("unroll") for (int i = 0; i < To; ++i) result[i] = x[mask[i] % From];        \
    return result;                                                                       \
  }                                                                                      \
  BUILTIN T##To shuffle2(T##From x, T##From y, Unsigned##To mask) {                      \
    return (mask & (Unsigned)From) != (Unsigned)0 ? shuffle(y, mask) : shuffle(x, mask); \
  }
#define SHUFFLES_FROM(T, Unsigned, From) \
  SHUFFLES(T, Unsigned, From, 2)         \
  SHUFFLES(T, Unsigned, From, 4)         \
  SHUFFLES(T, Unsigned, From, 8)         \
  SHUFFLES(T, Unsigned, From, 16)
#define ALL_SHUFFLES(T, Signed, Unsigned) \
  SHUFFLES_FROM(T, Unsigned, 2)           \
  SHUFFLES_FROM(T, Unsigned, 4)           \
  SHUFFLES_FROM(T, Unsigned, 8)           \
  SHUFFLES_FROM(T, Unsigned, 16)
FOR_SIZED_SCALARS(ALL_SHUFFLES)
