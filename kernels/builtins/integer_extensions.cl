#include "builtins.h"

// cl_khr_extended_bit_ops. A count may be the whole width, which a shift would take as zero.

#define BIT_OPERATIONS(T, Signed, Unsigned)                                                  \
  BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }                 \
  BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count) {                     \
    const Unsigned field = count == 0 ? 0 : (Unsigned)(ULONG_MAX >> (64 - count) << offset); \
    return (base & ~field) | ((Unsigned)insert << offset & field);                           \
  }                                                                                          \
  BUILTIN Signed bitfield_extract_signed(T base, uint offset, uint count) {                  \
    const uint above = 8 * sizeof(T) - count;                                                \
    return count == 0 ? 0 : (Signed)((Unsigned)base << (above - offset)) >> above;           \
  }                                                                                          \
  BUILTIN Unsigned bitfield_extract_unsigned(T base, uint offset, uint count) {              \
    const uint above = 8 * sizeof(T) - count;                                                \
    return count == 0 ? 0 : (Unsigned)((Unsigned)base << (above - offset)) >> above;         \
  }
FOR_SIZED_INTEGERS(BIT_OPERATIONS)

// cl_khr_integer_dot_product.

#define DOT_PRODUCTS(Result, A, B, signs)                                                                     \
  BUILTIN Result dot_acc_sat(A##4 a, B##4 b, Result sum) { return add_sat(dot(a, b), sum); }                  \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); } \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) {                       \
    return dot_acc_sat(as_##A##4(a), as_##B##4(b), sum);                                                      \
  }
FOR_BYTE_PAIRS(DOT_PRODUCTS)
