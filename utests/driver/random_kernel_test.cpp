#include "utests/driver/random_kernel.hpp"

#include "benchmark/noise.hpp"
#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

using RandomKernels = DeviceTest;
INSTANTIATE_TEST_SUITE_P(, RandomKernels, testing::Values("gpu", "cpu"), [](const auto& which) { return which.param; });

uint64_t fromEnvironment(const char* name, uint64_t fallback) {
  const char* text = secure_getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

std::vector<cl_uint> run(const bench::Target& target, const RandomKernel& random, const char* options) {
  std::vector<cl_uint> input(RandomKernel::kInputWords);
  for (size_t index = 0; index < input.size(); ++index) input[index] = bench::noiseAt(0, index);
  std::vector<cl_uint> output(volume(random.global) * RandomKernel::kOutputWordsPerItem);
  const cl::Buffer in(target.context, CL_MEM_COPY_HOST_PTR, input.size() * sizeof(cl_uint), input.data());
  const cl::Buffer out(target.context, CL_MEM_COPY_HOST_PTR, output.size() * sizeof(cl_uint), output.data());
  cl::Kernel kernel(target.build(random.source, options), "k");
  kernel.setArg(0, out);
  kernel.setArg(1, in);
  kernel.setArg(2, cl_uint{11});
  kernel.setArg(3, 0.0F);
  kernel.setArg(4, -0.0);
  target.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {random.global[0], random.global[1]},
                                    {random.local[0], random.local[1]});
  target.queue.enqueueReadBuffer(out, CL_TRUE, 0, output.size() * sizeof(cl_uint), output.data());
  return output;
}

// RANDOM_KERNELS and RANDOM_KERNELS_FROM choose the seeds.
TEST_P(RandomKernels, GiveTheSameBitsAsTheScalarPath) {
  const bench::Target oracle(findDevice("cpu").value_or(cl::Device()));
  const uint64_t first = fromEnvironment("RANDOM_KERNELS_FROM", 0);
  for (uint64_t seed = first; seed < first + fromEnvironment("RANDOM_KERNELS", 250); ++seed) {
    const RandomKernel random(seed);
    try {
      ASSERT_TRUE(run(*target, random, "-w") == run(oracle, random, "-w -cl-opt-disable")) << "seed " << seed << "\n"
                                                                                           << random.source;
    } catch (const std::exception& error) {
      FAIL() << "seed " << seed << ": " << bench::describe(error) << "\n" << random.source;
    }
  }
}

}  // namespace
}  // namespace cruller::test
