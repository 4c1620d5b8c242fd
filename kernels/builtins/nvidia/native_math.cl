#include "../elementary.h"

PURE float approximate_exp2(float x) INTRINSIC("nvvm.ex2.approx.ftz.f32");
PURE float approximate_log2(float x) INTRINSIC("nvvm.lg2.approx.ftz.f");
PURE float approximate_sin(float x) INTRINSIC("nvvm.sin.approx.ftz.f");
PURE float approximate_cos(float x) INTRINSIC("nvvm.cos.approx.ftz.f");
PURE float approximate_sqrt(float x) INTRINSIC("nvvm.sqrt.approx.ftz.f");
PURE float approximate_rsqrt(float x) INTRINSIC("nvvm.rsqrt.approx.ftz.f");
PURE float approximate_divide(float x, float y) INTRINSIC("nvvm.div.approx.ftz.f");
PURE float subnormal_exp2(float x) INTRINSIC("nvvm.ex2.approx.f32");
PURE float subnormal_log2(float x) INTRINSIC("nvvm.lg2.approx.f");
PURE float subnormal_sqrt(float x) INTRINSIC("nvvm.sqrt.approx.f");
PURE float subnormal_rsqrt(float x) INTRINSIC("nvvm.rsqrt.approx.f");
PURE double rough_rsqrt(double x) INTRINSIC("nvvm.rsqrt.approx.ftz.d");

BUILTIN float native_exp2(float x) { return approximate_exp2(x); }
BUILTIN float native_exp(float x) { return approximate_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp10(float x) { return approximate_exp2(x * (M_LN10_F * M_LOG2E_F)); }
BUILTIN float native_log2(float x) { return approximate_log2(x); }
BUILTIN float native_log(float x) { return approximate_log2(x) * M_LN2_F; }
BUILTIN float native_log10(float x) { return approximate_log2(x) * (M_LN2_F * M_LOG10E_F); }
BUILTIN float native_sin(float x) { return approximate_sin(x); }
BUILTIN float native_cos(float x) { return approximate_cos(x); }
BUILTIN float native_sqrt(float x) { return approximate_sqrt(x); }
BUILTIN float native_rsqrt(float x) { return approximate_rsqrt(x); }
BUILTIN float native_divide(float x, float y) { return approximate_divide(x, y); }

// The hardware is within the error that OpenCL allows these.
BUILTIN float exp2(float x) { return subnormal_exp2(x); }
BUILTIN float rsqrt(float x) { return subnormal_rsqrt(x); }

// The hardware gives some 20 bits of a normal number's, and one step triples them.
BUILTIN double rsqrt(double x) {
  if (!(x >= DBL_MIN && x < INFINITY)) return 1 / __builtin_elementwise_sqrt(x);
  const double rough = rough_rsqrt(x);
  const double error = FUSED(-x * rough, rough, 1.0);
  return FUSED(rough * error, FUSED(error, 0.375, 0.5), rough);
}

// The power of two stays a normal number; what is left over goes into the hardware's argument.
BUILTIN float exp(float x) {
  const float rounded =
      __builtin_elementwise_min(__builtin_elementwise_max(x * M_LOG2E_F, -126.0f), 127.0f) + (ROUNDER_F + 127);
  const float rest = FUSED(x, 0x1.4ae0cp-26f, FUSED(x, M_LOG2E_F, (ROUNDER_F + 127) - rounded));
  return approximate_exp2(rest) * as_float(as_uint(rounded) << 23);
}

// Unless the program asks for correct rounding.
BUILTIN float __cruller_inexact_sqrt(float x) { return subnormal_sqrt(x); }

// With -cl-fast-relaxed-math or -cl-unsafe-math-optimizations.
BUILTIN float __cruller_relaxed_exp(float x) { return subnormal_exp2(x * M_LOG2E_F); }
BUILTIN float __cruller_relaxed_log(float x) { return subnormal_log2(x) * M_LN2_F; }
BUILTIN float __cruller_relaxed_log2(float x) { return subnormal_log2(x); }
BUILTIN float __cruller_relaxed_sin(float x) { return approximate_sin(x); }
BUILTIN float __cruller_relaxed_cos(float x) { return approximate_cos(x); }
