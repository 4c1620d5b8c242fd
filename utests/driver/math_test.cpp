// The maths functions that are Cruller's own, against the C library at higher precision.

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "benchmark/noise.hpp"
#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

constexpr size_t kSamples = 60000;

class Math : public DeviceTest {
 protected:
  using Reference = long double (*)(long double, long double);

  /// A third are any bits at all, a third are moderate, and a third are near 1; special values lead.
  template <typename T>
  static std::vector<T> samples(uint64_t seed) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 12> special{0,
                                    -T{0},
                                    1,
                                    -1,
                                    2,
                                    -3,
                                    0.5,
                                    Limits::infinity(),
                                    -Limits::infinity(),
                                    Limits::quiet_NaN(),
                                    Limits::denorm_min(),
                                    Limits::max()};
    std::vector<T> values(kSamples);
    for (size_t index = 0; index < kSamples; ++index) {
      const uint64_t bits = bench::noiseAt(seed, index);
      const double fraction = std::ldexp(static_cast<double>(static_cast<int64_t>(bits)), -63);
      std::memcpy(&values[index], &bits, sizeof(T));
      if (index % 3 != 0) values[index] = static_cast<T>(index % 3 == 1 ? fraction * 160 : 1 + (fraction / 2));
      if (index < special.size() * special.size())
        values[index] = special[seed == 1 ? index % special.size() : index / special.size()];
    }
    return values;
  }

  template <typename T>
  void expectWithin(double ulps, const char* call, Reference reference) {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> xs = samples<T>(1);
    const std::vector<T> ys = samples<T>(2);
    const cl::Kernel kernel = kernelOf(format("kernel void k(global T* out, global T* xs, global T* ys) {{ size_t i = "
                                              "get_global_id(0); T x = xs[i], y = ys[i]; out[i] = {}; }}",
                                              call),
                                       sizeof(T) == 4 ? "-DT=float" : "-DT=double");
    const std::vector<T> found = results<T>(kernel, kSamples, kSamples, cl::NullRange, upload(xs), upload(ys));
    for (size_t index = 0; index < kSamples; ++index) {
      const long double exact = reference(xs[index], ys[index]);
      const auto rounded = static_cast<T>(exact);
      if (std::isnan(exact) ? std::isnan(found[index])
                            : found[index] == rounded && std::signbit(found[index]) == std::signbit(rounded))
        continue;
      const long double ulp =
          std::ldexp(1.0L, std::max(std::ilogb(exact), Limits::min_exponent - 1) - Limits::digits + 1);
      ASSERT_TRUE(exact != 0 && std::fabs(found[index] - exact) <= ulps * ulp)
          << format("{} of {:a} and {:a} is {:a}, not {:a}", call, xs[index], ys[index], found[index], rounded);
    }
  }

  void expectBothWithin(double ulps, const char* call, Reference reference) {
    expectWithin<float>(ulps, call, reference);
    expectWithin<double>(ulps, call, reference);
  }
};
INSTANTIATE_TEST_SUITE_P(, Math, testing::Values("gpu", "cpu"), [](const auto& which) { return which.param; });

#define OF_X(expression) []([[maybe_unused]] long double x, [[maybe_unused]] long double y) { return expression; }

long double sinPi(long double x) {
  const long double whole = rintl(x);
  if (x - whole == 0) return copysignl(0, x);
  return sinl(std::numbers::pi_v<long double> * (x - whole)) * (fmodl(whole, 2) == 0 ? 1 : -1);
}

long double cosPi(long double x) { return sinPi(0.5L - fabsl(remainderl(x, 2))); }

long double powR(long double x, long double y) {
  return std::isnan(y * logl(x)) ? std::numeric_limits<long double>::quiet_NaN() : powl(fabsl(x), y);
}

long double logGamma(long double x) {
  int sign = 0;
  return lgammal_r(x, &sign);
}

/// OpenCL gives a pole no sign.
long double gammaSign(long double x, long double /*unused*/) {
  if (!std::isfinite(x)) return 1;
  return x <= 0 && rintl(x) == x ? 0 : x < 0 ? copysignl(1, sinPi(x)) : 1;
}

/// What convert_int_sat gives.
long double saturated(long double x) { return std::isnan(x) ? 0 : std::clamp(truncl(x), -0x1p31L, 0x1p31L - 1); }

long double rootN(long double x, long double n) {
  if (fmodl(n, 2) != 0) return copysignl(powl(fabsl(x), 1 / n), x);
  return n == 0 || x < 0 ? std::numeric_limits<long double>::quiet_NaN() : powl(fabsl(x), 1 / n);
}

/// The low three bits of remquo's quotient, which are all that the C library promises.
long double lowQuotient(long double x, long double y) {
  int quotient = 0;
  return std::isnan(remquol(x, y, &quotient)) ? 0 : quotient % 8;
}

TEST_P(Math, ExponentialsAreWithinTheirLimits) {
  expectBothWithin(3, "exp(x)", OF_X(expl(x)));
  expectBothWithin(3, "exp(x * 8)", OF_X(expl(x * 8)));
  expectBothWithin(3, "exp2(x * 8)", OF_X(exp2l(x * 8)));
  expectBothWithin(3, "exp2(x)", OF_X(exp2l(x)));
  expectBothWithin(3, "exp10(x)", OF_X(exp10l(x)));
  expectBothWithin(3, "expm1(x)", OF_X(expm1l(x)));
  expectBothWithin(16, "erf(x)", OF_X(erfl(x)));
  expectBothWithin(16, "erfc(x)", OF_X(erfcl(x)));
}

TEST_P(Math, GammaFunctionsAreWithinTheirLimits) {
  expectBothWithin(16, "tgamma(x)", OF_X(tgammal(x)));
  expectBothWithin(16, "tgamma(x * 8)", OF_X(tgammal(x * 8)));
  expectBothWithin(6, "lgamma(fabs(x))", OF_X(logGamma(fabsl(x))));
  expectBothWithin(6, "lgamma(fabs(x) * 4)", OF_X(logGamma(fabsl(x) * 4)));
  // Near its negative zeros only the absolute error is small.
  expectBothWithin(8, "fabs(lgamma(x)) + 8", OF_X(fabsl(logGamma(x)) + 8));
  expectBothWithin(0, "({ int sign; lgamma_r(x, &sign); isfinite(x) ? sign : 1; })", gammaSign);
}

TEST_P(Math, LogarithmsAreWithinTheirLimits) {
  expectBothWithin(3, "log(x)", OF_X(logl(x)));
  expectBothWithin(3, "log2(x)", OF_X(log2l(x)));
  expectBothWithin(3, "log10(x)", OF_X(log10l(x)));
  expectBothWithin(2, "log1p(x)", OF_X(log1pl(x)));
}

TEST_P(Math, HyperbolicFunctionsAreWithinTheirLimits) {
  expectBothWithin(4, "sinh(x)", OF_X(sinhl(x)));
  expectBothWithin(4, "cosh(x)", OF_X(coshl(x)));
  expectBothWithin(4, "cosh(x * 8)", OF_X(coshl(x * 8)));
  expectBothWithin(5, "tanh(x)", OF_X(tanhl(x)));
  expectBothWithin(4, "asinh(x)", OF_X(asinhl(x)));
  expectBothWithin(4, "acosh(x)", OF_X(acoshl(x)));
  expectBothWithin(5, "atanh(x)", OF_X(atanhl(x)));
}

TEST_P(Math, TrigonometryIsWithinItsLimits) {
  expectBothWithin(4, "sin(x)", OF_X(sinl(x)));
  expectBothWithin(4, "cos(x)", OF_X(cosl(x)));
  expectBothWithin(5, "tan(x)", OF_X(tanl(x)));
  // Either side of the size at which the reduction changes.
  expectWithin<float>(4, "sin(x * 8192)", OF_X(sinl(static_cast<float>(x * 8192))));
  expectWithin<float>(4, "cos(x * 8192)", OF_X(cosl(static_cast<float>(x * 8192))));
  expectWithin<float>(5, "tan(x * 8192)", OF_X(tanl(static_cast<float>(x * 8192))));
  expectBothWithin(4, "({ T c; sincos(x, &c); })", OF_X(sinl(x)));
  expectBothWithin(4, "({ T c; sincos(x, &c); c; })", OF_X(cosl(x)));
  expectBothWithin(4, "sinpi(x)", OF_X(sinPi(x)));
  expectBothWithin(4, "cospi(x)", OF_X(cosPi(x)));
  expectBothWithin(6, "tanpi(x)", OF_X(sinPi(x) / cosPi(x)));
  expectBothWithin(5, "asinpi(x)", OF_X(asinl(x) / std::numbers::pi_v<long double>));
  expectBothWithin(5, "atanpi(x)", OF_X(atanl(x) / std::numbers::pi_v<long double>));
  expectBothWithin(5, "acospi(x / 128)", OF_X(acosl(x / 128) / std::numbers::pi_v<long double>));
  expectBothWithin(6, "atan2pi(x, y)", OF_X(atan2l(x, y) / std::numbers::pi_v<long double>));
  expectBothWithin(4, "asin(x)", OF_X(asinl(x)));
  expectBothWithin(4, "acos(x)", OF_X(acosl(x)));
  expectBothWithin(4, "acos(x / 256)", OF_X(acosl(x / 256)));
  expectBothWithin(5, "atan(x)", OF_X(atanl(x)));
  expectBothWithin(6, "atan2(x, y)", OF_X(atan2l(x, y)));
}

TEST_P(Math, AnglesInHalfTurnsAreExactOnTheAxesAndDiagonals) {
  const cl::Kernel kernel = kernelOf(R"(
    #define ANGLES(one, zero, far) \
      (double8)(acospi(one), acospi(-one), asinpi(-one), atanpi(far), \
                atan2pi(-zero, -zero), atan2pi(one, zero), atan2pi(far, far), atan2pi(-far, -far))
    kernel void k(global double8* out, float one, float zero, float far) {
      out[0] = ANGLES(one, zero, far);
      out[1] = ANGLES((double)one, (double)zero, (double)far);
    })");
  EXPECT_EQ(results<double>(kernel, 16, 1, 1, 1.0F, 0.0F, INFINITY),
            std::vector<double>({0, 1, -0.5, 0.5, -1, 0.5, 0.25, -0.75, 0, 1, -0.5, 0.5, -1, 0.5, 0.25, -0.75}));
}

TEST_P(Math, PowersAndRootsAreWithinTheirLimits) {
  expectBothWithin(16, "pow(x, y)", OF_X(powl(x, y)));
  expectWithin<float>(16, "pow(x, y * 128)", OF_X(powl(x, static_cast<float>(y * 128))));
  expectWithin<double>(16, "pow(x, y * 2048)", OF_X(powl(x, static_cast<double>(y * 2048))));
  expectBothWithin(1, "pow(x, 2)", OF_X(x * x));
  expectBothWithin(16, "pown(x, 11)", OF_X(powl(x, 11)));
  expectBothWithin(16, "pow((T)x, (T)12)", OF_X(powl(x, 12)));
  expectBothWithin(16, "pow(x, (T)2.5)", OF_X(powl(x, 2.5L)));
  expectBothWithin(16, "powr(x, y)", OF_X(powR(x, y)));
  expectBothWithin(16, "pown(x, convert_int_sat(y))", OF_X(powl(x, saturated(y))));
  // Exponents with more digits than a float has.
  expectWithin<float>(16, "pown(1 - 0x1p-24f, convert_int_sat(y * 0x1p23f) | 63)",
                      OF_X(powl(1 - 0x1p-24L, static_cast<int>(saturated(y * 0x1p23L)) | 63)));
  expectBothWithin(16, "rootn(x, convert_int_sat(y))", OF_X(rootN(x, saturated(y))));
  expectBothWithin(2, "cbrt(x)", OF_X(cbrtl(x)));
  expectWithin<float>(3, "sqrt(x)", OF_X(sqrtl(x)));
  expectBothWithin(2, "rsqrt(x)", OF_X(1 / sqrtl(x)));
  expectWithin<float>(2.5, "x / y", OF_X(x / y));
}

TEST_P(Math, RelaxedQuotientsAndRootsAreWithinTheirLimits) {
  constexpr size_t kCount = 1 << 18;
  std::vector<float> xs(kCount + 1);
  for (size_t index = 0; index < xs.size(); ++index)
    xs[index] = 1 + std::ldexp(static_cast<float>(bench::noiseAt(3, index) % (3 << 22)), -22);
  const auto expectRelaxed = [&](double ulps, const char* call, Reference reference) {
    const cl::Kernel kernel = kernelOf(format("kernel void k(global float* out, global float* xs) {{ size_t i = "
                                              "get_global_id(0); float x = xs[i], y = xs[i + 1]; out[i] = {}; }}",
                                              call),
                                       "-cl-fast-relaxed-math");
    const std::vector<float> found = results<float>(kernel, kCount, kCount, cl::NullRange, upload(xs));
    long double worst = 0;
    for (size_t index = 0; index < kCount; ++index) {
      const long double exact = reference(xs[index], xs[index + 1]);
      worst = std::max(worst, std::ldexp(std::fabs(found[index] - exact), 23 - std::ilogb(exact)));
    }
    EXPECT_LE(worst, ulps) << call;
  };
  expectRelaxed(2.5, "x / y", OF_X(x / y));
  expectRelaxed(2.5, "1 / x", OF_X(1 / x));
  expectRelaxed(3, "sqrt(x)", OF_X(sqrtl(x)));
  expectRelaxed(2, "rsqrt(x)", OF_X(1 / sqrtl(x)));
}

TEST_P(Math, RemaindersAreExact) {
  expectBothWithin(0, "fmod(x, y)", OF_X(fmodl(x, y)));
  expectBothWithin(0, "remainder(x, y)", OF_X(remainderl(x, y)));
  expectBothWithin(0, "remainder(rint(x), 2)", OF_X(remainderl(rintl(x), 2)));
  expectBothWithin(0, "({ int q; isnan(remquo(x, y, &q)) ? 0 : q % 8; })", lowQuotient);
  // Quotients within a rounding error of a whole number.
  expectWithin<float>(0, "fmod(x * 1000, x)", OF_X(fmodl(static_cast<float>(x * 1000), x)));
}

TEST_P(Math, ZerosKeepTheirSignAndNaNsHaveNone) {
  expectBothWithin(0, "sign(x)", OF_X(std::isnan(x) ? 0 : copysignl(x == 0 ? 0 : 1, x)));
  expectBothWithin(0, "sign(-fabs(x))", OF_X(std::isnan(x) ? 0 : copysignl(x == 0 ? 0 : 1, -1)));
}

TEST_P(Math, HalvesRoundAwayFromZero) {
  expectBothWithin(0, "round(x)", OF_X(roundl(x)));
  expectBothWithin(0, "round(rint(x) / 2)", OF_X(roundl(rintl(x) / 2)));
  expectWithin<float>(0, "round(copysign(0x1.fffffep-2f, x))", OF_X(copysignl(0, x)));
}

TEST_P(Math, LengthsSurviveOverflowAndUnderflow) {
  expectWithin<float>(3, "length((float2)(x, y))", OF_X(sqrtl((x * x) + (y * y))));
  expectWithin<float>(3, "distance((float3)(x, 0, 0), (float3)(0, x, x))", OF_X(sqrtl(3 * x * x)));
  expectWithin<double>(3, "length((double4)(x, y, x, y))", OF_X(sqrtl(2 * ((x * x) + (y * y)))));
}

TEST_P(Math, SinesAndCosinesNeverExceedOne) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out) {
      const double x = get_global_id(0) * 0x1p-26;
      out[get_global_id(0)] = cos((float)x) > 1 || sin((float)(x - M_PI_2)) < -1 || cos(x * 0x1p-16) > 1 || sin(x * 0x1p-16 + M_PI_2) > 1;
    })");
  EXPECT_THAT(results<int>(kernel, 1 << 16, 1 << 16, cl::NullRange), Each(0));
}

TEST_P(Math, SaturatingConversionsRoundThenClamp) {
  std::vector<float> xs{NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 5e9F};
  for (const float around : {0.0F, 127.0F, 255.0F, 32767.0F, 65535.0F}) {
    for (int quarters = -8; quarters <= 8; ++quarters) {
      for (const float sign : {1.0F, -1.0F}) xs.push_back(sign * (around + (static_cast<float>(quarters) / 4)));
    }
  }
  const auto check = [&]<typename T>(const char* type, T /*example*/) {
    using Round = double (*)(double);
    for (const auto& [mode, round] : std::initializer_list<std::pair<const char*, Round>>{
             {"", trunc}, {"_rtz", trunc}, {"_rte", rint}, {"_rtn", floor}, {"_rtp", ceil}}) {
      std::vector<T> expected;
      for (const double x : xs) {
        using Limits = std::numeric_limits<T>;
        expected.push_back(std::isnan(x) ? 0
                                         : static_cast<T>(std::clamp<double>(round(x), Limits::min(), Limits::max())));
      }
      const cl::Kernel kernel =
          kernelOf(format("kernel void k(global {0}* out, global float* x) {{ int i = get_global_id(0); out[i] = "
                          "convert_{0}_sat{1}(x[i]); }}",
                          type, mode));
      EXPECT_EQ(results<T>(kernel, xs.size(), xs.size(), cl::NullRange, upload(xs)), expected) << type << mode;
    }
  };
  check("char", cl_char{});
  check("uchar", cl_uchar{});
  check("short", cl_short{});
  check("ushort", cl_ushort{});
  check("int", cl_int{});
  check("uint", cl_uint{});
}

TEST_P(Math, AtomicAdditionKeepsSubnormals) {
  constexpr float kLeast = std::numeric_limits<float>::denorm_min();
  const cl::Buffer sums = upload<float>({kLeast, kLeast, 0x1.8p-126F, 1});
  launch(kernelOf(R"(
    kernel void k(global atomic_float* sums, float least) {
      atomic_fetch_add(&sums[0], least);
      atomic_fetch_add(&sums[1], 0.0f);
      if (get_global_id(0) == 0) atomic_fetch_sub(&sums[2], 0x1p-126f);
      atomic_fetch_sub(&sums[3], 0.5f);
    })",
                  "-cl-std=CL3.0"),
         100, cl::NullRange, sums, kLeast);
  EXPECT_EQ(download<float>(sums), std::vector<float>({101 * kLeast, kLeast, 0x1p-127F, -49}));
}

TEST_P(Math, HalfFmaRoundsOnce) {
  // The product lies just above halfway between two halves. Rounded to float first, the sum would be a tie.
  const cl::Kernel kernel = kernelOf(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float* out, float x, float y, float z) {
      out[0] = fma((half)x, (half)y, (half)z);
      out[1] = fma((half2)x, (half2)y, (half2)z).y;
    })");
  EXPECT_THAT(results<float>(kernel, 2, 1, 1, 1.5F, 1366.0F, 0x1p-24F), Each(2050));
}

TEST_P(Math, LinearSamplingFollowsTheFormulaInsideTheImageAndAtItsEdges) {
  constexpr std::array kSize{5, 4, 3};
  constexpr size_t kPoints = 2000;
  std::mt19937 random(5);
  std::vector<float> texels(kSize[0] * kSize[1] * kSize[2]);
  std::ranges::generate(texels, [&] { return static_cast<float>(random() % 256); });
  // With eighths for weights, every sum is exact.
  std::vector<float> points(4 * kPoints);
  std::ranges::generate(points, [&] { return (static_cast<float>(random() % 56) / 8) - 1; });
  const cl::Image3D image(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, kSize[0], kSize[1], kSize[2], 0, 0,
                          texels.data());
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global float* out, image3d_t image, sampler_t sampler, global float4* at) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
    })");
  for (const cl_addressing_mode addressing : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP}) {
    std::vector<float> expected(kPoints);
    for (size_t index = 0; index < 8 * kPoints; ++index) {
      float weight = 1;
      int offset = 0;
      for (const size_t axis : {2, 1, 0}) {
        const float centre = points[(index / 8 * 4) + axis] - 0.5F;
        const int texel = static_cast<int>(std::floor(centre)) + static_cast<int>((index >> axis) & 1);
        const int nearest = std::clamp(texel, 0, kSize[axis] - 1);
        weight *=
            addressing == CL_ADDRESS_CLAMP && nearest != texel ? 0 : 1 - std::abs(centre - static_cast<float>(texel));
        offset = (offset * kSize[axis]) + nearest;
      }
      expected[index / 8] += weight * texels[offset];
    }
    const cl::Sampler sampler(context, CL_FALSE, addressing, CL_FILTER_LINEAR);
    EXPECT_EQ(results<float>(kernel, kPoints, kPoints, cl::NullRange, image, sampler, upload(points)), expected);
  }
}

}  // namespace
}  // namespace cruller::test
