// The maths functions that are Cruller's own, against the C library at higher precision.

#include <bit>
#include <cmath>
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
};
INSTANTIATE_TEST_SUITE_P(, Math, testing::Values("gpu", "cpu"), [](const auto& which) { return which.param; });

#define OF_X(expression) [](long double x, [[maybe_unused]] long double y) { return expression; }

TEST_P(Math, FloatFunctionsAreWithinTheirLimits) {
  expectWithin<float>(3, "exp(x)", OF_X(expl(x)));
  expectWithin<float>(3, "exp2(x)", OF_X(exp2l(x)));
  expectWithin<float>(3, "exp10(x)", OF_X(exp10l(x)));
  expectWithin<float>(3, "log(x)", OF_X(logl(x)));
  expectWithin<float>(3, "log2(x)", OF_X(log2l(x)));
  expectWithin<float>(3, "log10(x)", OF_X(log10l(x)));
  expectWithin<float>(4, "sin(x)", OF_X(sinl(x)));
  expectWithin<float>(4, "cos(x)", OF_X(cosl(x)));
  expectWithin<float>(5, "tanh(x)", OF_X(tanhl(x)));
  expectWithin<float>(16, "pow(x, y)", OF_X(powl(x, y)));
  expectWithin<float>(16, "pow(x, y * 128)", OF_X(powl(x, static_cast<float>(y * 128))));
  expectWithin<float>(3, "sqrt(x)", OF_X(sqrtl(x)));
  expectWithin<float>(2.5, "x / y", OF_X(x / y));
}

TEST_P(Math, DoubleFunctionsAreWithinTheirLimits) {
  expectWithin<double>(3, "exp(x)", OF_X(expl(x)));
  expectWithin<double>(3, "log(x)", OF_X(logl(x)));
  expectWithin<double>(4, "sin(x)", OF_X(sinl(x)));
  expectWithin<double>(4, "cos(x)", OF_X(cosl(x)));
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
