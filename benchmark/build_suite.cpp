// The time from source text to the first result.

#include <algorithm>
#include <random>

#include "benchmark/kernel_case.hpp"
#include "support/text.hpp"

namespace cruller::bench {
namespace {

constexpr size_t kItems = 1024;

constexpr const char* kSmallBody = "";
// Their values are multiplied by a zero that the compiler cannot see.
constexpr const char* kMathsBody = R"(
  float x = i * 0.001f + zero, sum = 0;
  for (int step = 1; step < 9 + zero; ++step) {
    const float d = (log(x + step) + 0.065f * x) / sqrt(x + 1);
    sum += d > 1 ? sin(d) * exp(-x) : pow(d + 1, x);
  }
  result += (int)sum * zero;)";
constexpr const char* kBarrierBody = R"(
  local uint keys[64];
  const uint l = get_local_id(0);
  keys[l] = i * 2654435761U;
  for (uint size = 2; size <= get_local_size(0); size <<= 1) {
    for (uint stride = size >> 1; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint mine = keys[l], other = keys[l ^ stride];
      barrier(CLK_LOCAL_MEM_FENCE);
      keys[l] = ((l & size) == 0) == ((l & stride) == 0) ? min(mine, other) : max(mine, other);
    }
  }
  result += keys[l] * zero;)";

/// A cold build has a constant in its code that no cache has seen. A cached one repeats the first build's.
class BuildTrial final : public Trial {
 public:
  BuildTrial(const Target& target, std::string otherKernels, const char* body, bool isCold)
      : target_(target),
        otherKernels_(std::move(otherKernels)),
        body_(body),
        isCold_(isCold),
        out_(target.context, CL_MEM_READ_WRITE, sizeof found_) {}

  void run() override {
    if (isCold_) ++constant_;
    cl::Kernel kernel(target_.build(format(
                          "{}\nkernel void first(global uint* out, int zero) {{\n  const uint i = get_global_id(0);\n"
                          "  uint result = {}U;{}\n  out[i] = result;\n}}\n",
                          otherKernels_, constant_, body_)),
                      "first");
    kernel.setArg(0, out_);
    kernel.setArg(1, 0);
    target_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kItems, 64);
    target_.queue.enqueueReadBuffer(out_, CL_TRUE, 0, sizeof found_, found_.data());
  }

  void verify() override {
    if (std::ranges::count(found_, constant_) != kItems)
      throw std::runtime_error("the result is not from the latest source");
  }

 private:
  const Target& target_;
  std::string otherKernels_;
  const char* body_;
  bool isCold_;
  cl_uint constant_ = std::random_device()();
  std::array<cl_uint, kItems> found_{};
  cl::Buffer out_;
};

}  // namespace

std::vector<Case> buildSuite(const SuiteOptions& /*options*/) {
  std::vector<Case> cases;
  const auto add = [&](const char* name, std::string_view otherKernels, const char* body) {
    for (const bool isCold : {true, false}) {
      cases.push_back({format("{}, {}", name, isCold ? "cold" : "cached"), [=](const Target& target) {
                         return std::make_unique<BuildTrial>(target, std::string(otherKernels), body, isCold);
                       }});
    }
  };
  add("small kernel", "", kSmallBody);
  add("kernel with maths", "", kMathsBody);
  add("kernel with barriers", "", kBarrierBody);
  add("one kernel of 40", applicationKernels(), kMathsBody);
  return cases;
}

}  // namespace cruller::bench
