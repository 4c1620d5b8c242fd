#include "builtins.h"

// vloadn and vstoren promise only the alignment of an element.
#define UNALIGNED_ACCESS(N, T)                                                                          \
  typedef T##N unaligned_##T##N __attribute__((aligned(sizeof(T))));                                    \
  BUILTIN T##N vload##N(size_t index, const T* base) { return ((const unaligned_##T##N*)base)[index]; } \
  BUILTIN void vstore##N(T##N value, size_t index, T* base) { ((unaligned_##T##N*)base)[index] = value; }

#define VECTOR_ACCESSES(T)                                  \
  UNALIGNED_ACCESS(2, T)                                    \
  UNALIGNED_ACCESS(4, T)                                    \
  UNALIGNED_ACCESS(8, T)                                    \
  UNALIGNED_ACCESS(16, T)                                   \
  BUILTIN T##3 vload3(size_t index, const T* base) {        \
    const T* at = base + index * 3;                         \
    return (T##3)(at[0], at[1], at[2]);                     \
  }                                                         \
  BUILTIN void vstore3(T##3 value, size_t index, T* base) { \
    T* at = base + index * 3;                               \
    at[0] = value.x;                                        \
    at[1] = value.y;                                        \
    at[2] = value.z;                                        \
  }
FOR_SCALARS(VECTOR_ACCESSES)

BUILTIN float vload_half(size_t index, const half* base) { return base[index]; }

#define HALF_LOADS(N, unused)                                                \
  BUILTIN float##N vload_half##N(size_t index, const half* base) {           \
    return __builtin_convertvector(vload##N(index, base), float##N);         \
  }                                                                          \
  BUILTIN float##N vloada_half##N(size_t index, const half* base) {          \
    return __builtin_convertvector(((const half##N*)base)[index], float##N); \
  }
FOR_WIDTHS(HALF_LOADS, )

#define HALF_VECTOR_STORES(N, T, mode)                                       \
  BUILTIN void vstore_half##N##mode(T##N value, size_t index, half* base) {  \
    vstore##N(convert_half##N##mode(value), index, base);                    \
  }                                                                          \
  BUILTIN void vstorea_half##N##mode(T##N value, size_t index, half* base) { \
    half##N* at = (half##N*)base + index;                                    \
    if (N == 3) {                                                            \
      vstore##N(convert_half##N##mode(value), 0, (half*)at);                 \
    } else {                                                                 \
      *at = convert_half##N##mode(value);                                    \
    }                                                                        \
  }

#define HALF_STORES(T, mode)                                                                                     \
  BUILTIN void vstore_half##mode(T value, size_t index, half* base) { base[index] = convert_half##mode(value); } \
  FOR_WIDTHS(HALF_VECTOR_STORES, T, mode)

#define ALL_HALF_STORES(T) \
  HALF_STORES(T, )         \
  HALF_STORES(T, _rte)     \
  HALF_STORES(T, _rtz)     \
  HALF_STORES(T, _rtp)     \
  HALF_STORES(T, _rtn)
ALL_HALF_STORES(float)
ALL_HALF_STORES(double)
