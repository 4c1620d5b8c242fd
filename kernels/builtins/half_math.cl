// cl_khr_fp16. Most functions compute in float and round once more.
#include "builtins.h"

#define UNARY(name) \
  BUILTIN half name(half x) { return name((float)x); }
#define BINARY(name) \
  BUILTIN half name(half x, half y) { return name((float)x, (float)y); }
#define TERNARY(name) \
  BUILTIN half name(half x, half y, half z) { return name((float)x, (float)y, (float)z); }
#define WITH_INTEGER(name) \
  BUILTIN half name(half x, int n) { return name((float)x, n); }
#define TEST(name) \
  BUILTIN int name(half x) { return name((float)x); }
#define COMPARISON(name) \
  BUILTIN int name(half x, half y) { return name((float)x, (float)y); }
#define WITH_SECOND_RESULT(name)              \
  BUILTIN half name(half x, half* second) {   \
    float wide;                               \
    const half first = name((float)x, &wide); \
    *second = wide;                           \
    return first;                             \
  }

UNARY(acos)
UNARY(acosh)
UNARY(acospi)
UNARY(asin)
UNARY(asinh)
UNARY(asinpi)
UNARY(atan)
UNARY(atanh)
UNARY(atanpi)
UNARY(cbrt)
UNARY(ceil)
UNARY(cos)
UNARY(cosh)
UNARY(cospi)
UNARY(degrees)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp10)
UNARY(exp2)
UNARY(expm1)
UNARY(floor)
UNARY(lgamma)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(radians)
UNARY(rint)
UNARY(round)
UNARY(rsqrt)
UNARY(sign)
UNARY(sin)
UNARY(sinh)
UNARY(sinpi)
UNARY(sqrt)
UNARY(tan)
UNARY(tanh)
UNARY(tanpi)
UNARY(tgamma)
UNARY(trunc)
BINARY(atan2)
BINARY(atan2pi)
BINARY(fdim)
BINARY(fmax)
BINARY(fmin)
BINARY(fmod)
BINARY(hypot)
BINARY(max)
BINARY(maxmag)
BINARY(min)
BINARY(minmag)
BINARY(pow)
BINARY(powr)
BINARY(remainder)
BINARY(step)
TERNARY(clamp)
TERNARY(mix)
TERNARY(smoothstep)
WITH_INTEGER(ldexp)
WITH_INTEGER(pown)
WITH_INTEGER(rootn)
TEST(ilogb)
TEST(isfinite)
TEST(isinf)
TEST(isnan)
COMPARISON(isequal)
COMPARISON(isgreater)
COMPARISON(isgreaterequal)
COMPARISON(isless)
COMPARISON(islessequal)
COMPARISON(islessgreater)
COMPARISON(isnotequal)
COMPARISON(isordered)
COMPARISON(isunordered)
WITH_SECOND_RESULT(modf)
WITH_SECOND_RESULT(sincos)

BUILTIN half fabs(half x) { return __builtin_elementwise_abs(x); }
BUILTIN half copysign(half x, half y) { return __builtin_elementwise_copysign(x, y); }
BUILTIN half mad(half x, half y, half z) { return x * y + z; }
BUILTIN half fma(half x, half y, half z) { return __builtin_elementwise_fma(x, y, z); }
BUILTIN half frexp(half x, int* exponent) { return frexp((float)x, exponent); }
BUILTIN half lgamma_r(half x, int* sign) { return lgamma_r((float)x, sign); }
BUILTIN half remquo(half x, half y, int* quotient) { return remquo((float)x, (float)y, quotient); }
BUILTIN half nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }
BUILTIN int isnormal(half x) { return __builtin_isnormal(x); }
BUILTIN int signbit(half x) { return as_short(x) < 0; }

BUILTIN half fract(half x, half* whole) {
  float wide;
  const float part = fract((float)x, &wide);
  *whole = wide;
  const float belowOne = 0x1.ffcp-1f;
  return part > belowOne ? belowOne : part;
}

BUILTIN half nextafter(half x, half y) {
  if (isunordered(x, y)) return x + y;
  if (x == y) return y;
  if (x == 0) return copysign(as_half((ushort)1), y);
  return as_half((ushort)(as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

BUILTIN half bitselect(half no, half yes, half mask) {
  return as_half(bitselect(as_ushort(no), as_ushort(yes), as_ushort(mask)));
}
BUILTIN half select(half no, half yes, short condition) { return condition ? yes : no; }
BUILTIN half select(half no, half yes, ushort condition) { return condition ? yes : no; }

#define GEOMETRY(N)                                                                                          \
  BUILTIN half dot(half##N a, half##N b) { return dot(convert_float##N(a), convert_float##N(b)); }           \
  BUILTIN half length(half##N a) { return length(convert_float##N(a)); }                                     \
  BUILTIN half distance(half##N a, half##N b) { return distance(convert_float##N(a), convert_float##N(b)); } \
  BUILTIN half##N normalize(half##N a) { return convert_half##N(normalize(convert_float##N(a))); }
GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)

BUILTIN half3 cross(half3 a, half3 b) { return convert_half3(cross(convert_float3(a), convert_float3(b))); }
BUILTIN half4 cross(half4 a, half4 b) { return convert_half4(cross(convert_float4(a), convert_float4(b))); }
