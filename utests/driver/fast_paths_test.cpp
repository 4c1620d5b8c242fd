// Kernels that a back end treats specially, against the host's arithmetic or their unoptimised build.

#include <numeric>
#include <random>

#include "benchmark/noise.hpp"
#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

class FastPaths : public DeviceTest {
 protected:
  /// Half of the dividends lie within one of a multiple of their divisor, where rounding would show.
  template <typename T>
  void expectExactDivision(const char* type, std::initializer_list<T> constants) {
    constexpr size_t kCount = 4096;
    std::mt19937_64 random(sizeof(T));
    const auto anySize = [&] { return static_cast<T>(static_cast<T>(random()) >> (random() % (8 * sizeof(T)))); };
    const auto anyDivisor = [&] {
      const T divisor = anySize();
      return divisor == 0 || (std::is_signed_v<T> && divisor == static_cast<T>(-1)) ? T{1} : divisor;
    };
    const auto expectRight = [&](const cl::Kernel& kernel, const std::function<T()>& nextDivisor) {
      std::vector<T> operands;
      std::vector<T> expected;
      for (size_t index = 0; index < kCount; ++index) {
        const T divisor = nextDivisor();
        T dividend = index % 4 == 0 ? anySize() : static_cast<T>(random());
        if (index % 2 != 0)
          dividend = static_cast<T>(static_cast<uint64_t>(dividend / divisor * divisor) + (random() % 3) - 1);
        if (index < 2) dividend = index == 0 ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
        operands.insert(operands.end(), {dividend, divisor});
        expected.insert(expected.end(), {static_cast<T>(dividend / divisor), static_cast<T>(dividend % divisor)});
      }
      ASSERT_EQ(results<T>(kernel, 2 * kCount, kCount, cl::NullRange, upload(operands)), expected) << type;
    };
    const auto dividingBy = [&](const std::string& divisor) {
      return kernelOf(R"(
        kernel void k(global T* out, global const T* in) {
          const size_t at = 2 * get_global_id(0);
          out[at] = in[at] / (T)DIVISOR;
          out[at + 1] = in[at] % (T)DIVISOR;
        })",
                      format("-w -DT={} -DDIVISOR={}", type, divisor));
    };
    expectRight(dividingBy("in[at+1]"), anyDivisor);
    const cl::Kernel sharing = dividingBy("in[1]");
    for (int round = 0; round < 100 && !HasFailure(); ++round)
      expectRight(sharing, [shared = anyDivisor()] { return shared; });
    for (const T constant : constants)
      expectRight(dividingBy(format("{}UL", static_cast<uint64_t>(constant))), [=] { return constant; });
  }

  /// Each work-item has kRowBytes of each buffer. The last run passes one buffer as both.
  void expectSameAsUnoptimised(const char* type, const char* body) {
    constexpr size_t kItems = 75;
    constexpr size_t kRowBytes = 4096;
    const std::string source = format(R"(
      kernel void k(global T* outs, global const T* ins, uint pitch, uint n) {{
        const uint x = get_global_id(0);
        global T* out = outs + x * pitch / sizeof(T);
        global const T* in = ins + x * pitch / sizeof(T);
        if (n % 2 == 1 && x % 5 == 3) return;
        {}
      }})",
                                      body);
    const std::array kernels{kernelOf(source, format("-DT={}", type)),
                             kernelOf(source, format("-DT={} -cl-opt-disable", type))};
    std::vector<unsigned char> noise(kItems * kRowBytes);
    bench::fillWithNoise(noise, 1);
    for (const cl_uint count : {0, 1, 7, 8, 16, 17, 39, 40, 300, 41}) {
      const auto run = [&](const cl::Kernel& kernel) {
        const cl::Buffer out = upload(std::vector(noise.rbegin(), noise.rend()));
        launch(kernel, kItems, cl::NullRange, out, count == 41 ? out : upload(noise), cl_uint{kRowBytes}, count);
        return download<unsigned char>(out);
      };
      ASSERT_TRUE(run(kernels[0]) == run(kernels[1])) << type << ", n = " << count << ": " << body;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, FastPaths, testing::Values("gpu", "cpu"), [](const auto& which) { return which.param; });

TEST_P(FastPaths, DivisionIsExactWhetherTheDivisorVariesIsSharedOrIsKnown) {
  expectExactDivision<cl_uchar>("uchar", {});
  expectExactDivision<cl_short>("short", {});
  expectExactDivision<cl_ushort>("ushort", {});
  expectExactDivision<cl_int>("int", {-7});
  expectExactDivision<cl_uint>("uint", {});
  expectExactDivision<cl_long>("long", {-3, 1'000'000'007, INT64_MAX, INT64_MIN});
  expectExactDivision<cl_ulong>("ulong", {10, 0xffff'ffff'0000'0001, UINT64_MAX});
}

TEST_P(FastPaths, WorkItemsWalkRowsOfTheirOwn) {
  for (const char* type : {"uchar", "ushort", "uint", "ulong"}) {
    for (const char* body : {
             "T s = 0; for (uint i = 0; i < n; ++i) s = s * 3 + in[i]; *out = s;",
             "T s = 0; for (uint i = 0; i < n; ++i) out[i] = s = s * 3 + in[i] + out[i];",
             "for (int i = 0; i < n; ++i) out[i] = in[i] + 1;",
             "for (int i = 0; i < n; ++i) out[i + 1] = rotate(in[i], (T)1) + x;",
         }) {
      expectSameAsUnoptimised(type, body);
    }
  }
}

TEST_P(FastPaths, AWalkMayDifferInLengthWrapOrReadWhatItWrote) {
  for (const char* body : {
           "T s = 0; for (uint i = x % 3; i < n + x % 11; ++i) out[i] = s = rotate(s, 1u) * 5 + in[i] * in[i + 1];",
           "T s = 0; uchar at = x; for (uint i = 0; i < n; ++i) s = s * 3 + in[at++]; *out = s;",
           "T s = 0; for (uint i = 0; i < n; ++i) s = s * 3 + in[(i + x) & 31]; *out = s;",
           "T s = 0; for (uint i = 0; i < n; ++i) { s = s * 3 + out[i]; out[i + 2] = s; }",
           "T s = 0; for (uint i = 0; i < n; ++i) { out[i] = s = s * 3 + out[in[i] % 8]; }",
           "for (int i = n; i > 0; --i) out[i - 1] += out[i] * 3 + in[i];",
           "for (int i = 1; i < n; ++i) out[i] += out[i - 1] * 3;",
           "uint2 s = 0; for (uint i = 0; i < n; ++i) vstore2(s = s.yx * 3 + vload2(i, in), i, out);",
           "float s = 0; for (uint i = 0; i < n; ++i) s += (float)in[i]; *out = as_uint(s);",
       }) {
    expectSameAsUnoptimised("uint", body);
  }
}

// Stores and loads of a record's fields come in any order, and the two buffers may be one.
TEST_P(FastPaths, NeighbouringAccessesKeepTheirOrder) {
  std::mt19937 random(2);
  for (size_t round = 0; round < 40 && !HasFailure(); ++round) {
    std::string body = "T s = n, t = x; const uint at = in[0] % 4;";
    for (int statement = 0; statement < 6; ++statement) {
      const size_t first = random() % 6;
      const size_t count = 2 + (random() % 8);
      const bool descends = random() % 3 == 0;
      const auto kind = random() % 5;
      for (size_t step = 0; step < count; ++step) {
        const size_t field = first + (descends ? count - step : step);
        static constexpr std::array kForms{"s = s * 3 + in[{0}];", "t ^= out[{0}] + s;", "out[{0}] = s += t;",
                                           "out[{0} + 1] = s += in[{0}];", "out[at + {0}] += t;"};
        body += formatArguments(kForms[kind], std::make_format_args(field));
      }
    }
    expectSameAsUnoptimised(std::array{"uchar", "ushort", "uint", "ulong"}[round % 4],
                            (body + "out[20] = s + t;").c_str());
  }
}

TEST_P(FastPaths, VectorsOfEveryWidthAreTransposed) {
  for (const int width : {3, 4, 8, 16}) {
    for (const char* place : {"x", "x * 29 % 75"}) {
      for (const char* type : {"uint", "ulong"}) {
        const std::string body = format(R"(
          {2}{0} v = vload{0}({1}, ins);
          for (uint i = 0; i < n % 9; ++i) v.s0 = v.s0 * v.s1 + v.s2, v.s1 ^= v.s0 >> 3, v.s2 += v.s1 / 7;
          vstore{0}(v, {1}, outs);)",
                                        width, place, type);
        expectSameAsUnoptimised(type, body.c_str());
      }
    }
  }
}

// A GPU has other code for an argument that is aligned, and for a loop in a small launch.
TEST_P(FastPaths, OneKernelServesEveryAlignmentAndSize) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint* out, global const uint* in, uint n) {
      uint4 sum = 0;
      for (uint i = 0; i < n; ++i) sum += vload4(get_global_id(0) + i, in);
      out[get_global_id(0)] = sum.x + sum.w;
    })");
  constexpr size_t kMostItems = 300'000;
  constexpr size_t kWords = 4 * (kMostItems + 3);
  auto* words = static_cast<cl_uint*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, kWords * sizeof(cl_uint), 0));
  std::vector<cl_uint> values(kWords);
  std::iota(values.begin(), values.end(), 0);
  ASSERT_EQ(clEnqueueSVMMemcpy(queue(), CL_TRUE, words, values.data(), kWords * sizeof(cl_uint), 0, nullptr, nullptr),
            CL_SUCCESS);
  for (const cl_uint skew : {0, 1, 4, 2}) {
    for (const size_t items : {size_t{100}, kMostItems}) {
      std::vector<cl_uint> expected(items);
      for (cl_uint item = 0; item < items; ++item) expected[item] = (16 * item) + (4 * skew) + 14;
      EXPECT_TRUE(results<cl_uint>(kernel, items, items, cl::NullRange, words + skew, 2U) == expected)
          << skew << ", " << items;
    }
  }
  clSVMFree(context(), words);
}

TEST_P(FastPaths, AtomicsOnAPlaceThatNeighboursMostlyShareGiveEachItsOwnTicket) {
  constexpr cl_uint kCount = 1000;
  constexpr cl_uint kRun = 40;
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint* tickets, global uint* counters, uint run) {
      const uint x = get_global_id(0);
      tickets[x / run * run + atomic_inc(counters + x / run)] = 1;
    })");
  const cl::Buffer counters = zeros<cl_uint>(kCount / kRun);
  EXPECT_THAT(results<cl_uint>(kernel, kCount, kCount, cl::NullRange, counters, kRun), Each(1));
  EXPECT_THAT(download<cl_uint>(counters), Each(kRun));
}

}  // namespace
}  // namespace cruller::test
