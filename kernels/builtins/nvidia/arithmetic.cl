// Arithmetic that the GPU has single instructions for.
#include "../builtins.h"

// Whole vectors, so that halves are paired.
#define FUSED_HALVES(N, ...) \
  BUILTIN half##N fma(half##N x, half##N y, half##N z) { return __builtin_elementwise_fma(x, y, z); }
FOR_WIDTHS(FUSED_HALVES)

// The instruction rounds, saturates, and turns NaN into 0.
#define TO_WORD(T, mode, instruction)                              \
  PURE T to_##T##mode(float x) INTRINSIC("nvvm." instruction);     \
  BUILTIN T convert_##T##mode(float x) { return to_##T##mode(x); } \
  BUILTIN T convert_##T##_sat##mode(float x) { return to_##T##mode(x); }
#define TO_WORDS(T, instruction)      \
  TO_WORD(T, _rte, instruction ".rn") \
  TO_WORD(T, _rtz, instruction ".rz") \
  TO_WORD(T, _rtn, instruction ".rm") \
  TO_WORD(T, _rtp, instruction ".rp") \
  BUILTIN T convert_##T##_sat(float x) { return to_##T##_rtz(x); }
TO_WORDS(int, "f2i")
TO_WORDS(uint, "f2ui")
