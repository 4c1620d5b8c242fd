#include "benchmark/command_buffer.hpp"

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

DEVICE_SUITE(CommandBuffers);

constexpr const char* kStep =
    "kernel void k(global int* values, int add) { const int i = get_global_id(0); values[i] = 2 * values[i] + add; }";

TEST_P(CommandBuffers, ReplayInOrderWithTheArgumentsAsRecorded) {
  const cl::Buffer values = zeros<int>(3);
  const cl::Buffer snapshot = zeros<int>(3);
  cl::Kernel kernel = kernelOf(kStep);
  kernel.setArg(0, values);
  bench::CommandBuffer recording(queue);
  kernel.setArg(1, 1);
  recording.launch(kernel, 3);
  recording.copy(values, snapshot, 3 * sizeof(int));
  kernel.setArg(1, 3);
  recording.launch(kernel, 2);
  kernel.setArg(1, 1000);
  recording.finalize();
  EXPECT_THAT(download<int>(values), Each(0));

  recording.enqueue();
  EXPECT_THAT(download<int>(values), ElementsAre(5, 5, 1));
  queue.enqueueFillBuffer(values, 10, 0, sizeof(int));
  recording.enqueue();
  EXPECT_THAT(download<int>(snapshot), ElementsAre(21, 11, 3));
  EXPECT_THAT(download<int>(values), ElementsAre(45, 25, 3));
}

TEST_P(CommandBuffers, RunOnlyOnceFinalizedAndThenTakeNoMore) {
  const cl::Buffer from = upload<int>({7});
  const cl::Buffer to = zeros<int>(1);
  bench::CommandBuffer recording(queue);
  EXPECT_EQ(codeOf([&] { recording.copy(from, to, 5); }), CL_INVALID_VALUE);
  EXPECT_EQ(codeOf([&] { recording.enqueue(); }), CL_INVALID_OPERATION);
  recording.finalize();
  EXPECT_EQ(codeOf([&] { recording.copy(from, to, 4); }), CL_INVALID_OPERATION);
  recording.enqueue();
  EXPECT_THAT(download<int>(to), ElementsAre(0));
}

}  // namespace
}  // namespace cruller::test
