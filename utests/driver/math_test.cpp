// The maths functions that are Cruller's own, against the C library at higher precision.

#include <bit>
#include <cmath>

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

}  // namespace
}  // namespace cruller::test
