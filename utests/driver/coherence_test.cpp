// One context that holds every device.

#include <random>
#include <span>

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

constexpr size_t kWords = 4096;
constexpr size_t kAlignmentWords = 32;

class Coherence : public testing::TestWithParam<cl_mem_flags> {
 protected:
  Coherence() {
    for (const cl::Device& device : bench::allDevices()) queues.emplace_back(context, device);
    program.build();
  }

  cl::Buffer view(size_t first, size_t count) {
    const cl_buffer_region region{first * sizeof(int), count * sizeof(int)};
    return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  void add(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t count, int amount,
           const std::vector<cl::Event>& after, cl::Event* done) {
    cl::Kernel kernel(program, "add");
    kernel.setArg(0, buffer);
    kernel.setArg(1, amount);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, count, cl::NullRange, &after, done);
  }

  void expectEveryDeviceAgrees() {
    for (const cl::CommandQueue& queue : queues) {
      std::vector<int> found(kWords);
      queue.enqueueReadBuffer(whole, CL_TRUE, 0, kWords * sizeof(int), found.data());
      EXPECT_EQ(found, model);
    }
  }

  cl::Context context{bench::allDevices()};
  std::vector<cl::CommandQueue> queues;
  cl::Program program{context, "kernel void add(global int* a, int amount) { a[get_global_id(0)] += amount; }"};
  std::vector<int> model = std::vector<int>(kWords, 1);
  std::vector<int> host = model;
  cl::Buffer whole{context, GetParam(), kWords * sizeof(int), host.data()};
};
INSTANTIATE_TEST_SUITE_P(, Coherence, testing::Values(CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR));

TEST_P(Coherence, OverlappingSubBuffersMatchAModel) {
  ASSERT_GE(queues.size(), 2);
  std::mt19937 random(7);
  std::vector<cl::Event> previous;
  for (int step = 0; step < 600; ++step) {
    const cl::CommandQueue& queue = queues[random() % queues.size()];
    const size_t first = random() % (kWords / kAlignmentWords) * kAlignmentWords;
    const size_t count = 1 + (random() % (kWords - first));
    const cl::Buffer part = view(first, count);
    const std::span expected(&model[first], count);
    cl::Event done;
    switch (random() % 5) {
      case 0:
        queue.enqueueFillBuffer(part, step, 0, expected.size_bytes(), &previous, &done);
        std::ranges::fill(expected, step);
        break;
      case 1: queue.enqueueMigrateMemObjects({part}, 0, &previous, &done); break;
      case 2: {
        auto* mapped = static_cast<int*>(
            queue.enqueueMapBuffer(part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, expected.size_bytes(), &previous));
        ASSERT_TRUE(std::ranges::equal(expected, std::span(mapped, count))) << "at step " << step;
        mapped[0] = expected[0] = -step;
        queues[random() % queues.size()].enqueueUnmapMemObject(part, mapped, nullptr, &done);
        break;
      }
      default:
        add(queue, part, count, step, previous, &done);
        for (int& value : expected) value += step;
    }
    previous = {done};
  }
  previous[0].wait();
  expectEveryDeviceAgrees();
}

TEST_P(Coherence, DevicesMayWriteSeparateSubBuffersAtOnce) {
  constexpr size_t kShare = 1024;
  for (size_t index = 0; index < queues.size() && index < kWords / kShare; ++index) {
    add(queues[index], view(index * kShare, kShare), kShare, static_cast<int>(index) + 10, {}, nullptr);
    std::fill_n(&model[index * kShare], kShare, index + 11);
  }
  for (const cl::CommandQueue& queue : queues) queue.finish();
  expectEveryDeviceAgrees();
}

}  // namespace
}  // namespace cruller::test
