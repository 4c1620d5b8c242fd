#include <atomic>
#include <random>
#include <thread>

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

DEVICE_SUITE(Events);

using EventList = std::vector<cl::Event>;

constexpr const char* kAppendDigit = "kernel void k(global long* a, int digit) { a[0] = a[0] * 10 + digit; }";

cl_int statusOf(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

void storeStatus(cl_event /*event*/, cl_int status, void* into) { *static_cast<std::atomic<cl_int>*>(into) = status; }

cl::Event appendDigit(const cl::CommandQueue& queue, cl::Kernel& kernel, int digit, const EventList& after = {}) {
  kernel.setArg(1, digit);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, cl::NullRange, &after, &event);
  return event;
}

TEST_P(Events, AUserEventHoldsBackItsQueueButNoOther) {
  const cl::Buffer number = zeros<cl_long>(1);
  cl::Kernel kernel = kernelOf(kAppendDigit);
  kernel.setArg(0, number);
  cl::UserEvent gate(context);
  const cl::Event blocked = appendDigit(queue, kernel, 2, {gate});
  appendDigit(queue, kernel, 3);
  appendDigit(cl::CommandQueue(context, device), kernel, 1).wait();
  EXPECT_EQ(statusOf(blocked), CL_QUEUED);
  gate.setStatus(CL_COMPLETE);
  EXPECT_THAT(download<cl_long>(number), ElementsAre(123));
}

// On a GPU, launches of a shape that keeps coming share one graph, whose arguments change while it is in flight.
TEST_P(Events, EachOfManyLikeLaunchesKeepsItsArgumentsAndItsShape) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint* hash, uint value, local uint* room, uint last) {
      if (get_global_id(0) != get_global_size(0) - 1) return;
      vstore2((uint2)(value, get_global_size(0) + get_local_size(0)), 0, room + last - 1);
      *hash = *hash * 31 + ((volatile local uint*)room)[last - 1] + ((volatile local uint*)room)[last];
    })");
  const std::array queues{queue, cl::CommandQueue(context, device)};
  const std::array hashes{zeros<cl_uint>(1), zeros<cl_uint>(1)};
  std::array<cl_uint, 2> expected{};
  std::mt19937 random(9);
  for (int run = 0; run < 120; ++run) {
    const cl_uint local = 32 << (random() % 2);
    const cl_uint global = local << (random() % 2);
    const cl_uint words = random() % 3 == 0 ? 7000 : 2;
    for (size_t left = random() % 200; left > 0; --left) {
      const size_t which = random() % 2;
      const cl_uint value = random();
      cl::KernelFunctor<cl::Buffer, cl_uint, cl::LocalSpaceArg, cl_uint> functor(kernel);
      cl::CommandQueue chosen = queues[which];
      functor(cl::EnqueueArgs(chosen, global, local), hashes[which], value, cl::Local(words * sizeof(cl_uint)),
              words - 1);
      expected[which] = (expected[which] * 31) + value + global + local;
      if (random() % (run % 2 == 0 ? 2 : 50) == 0) chosen.finish();
    }
  }
  queues[1].finish();
  for (size_t which = 0; which < 2; ++which)
    EXPECT_THAT(download<cl_uint>(hashes[which]), ElementsAre(expected[which]));
}

// A large write keeps the stream busy for long enough that an unordered read would overtake it.
TEST_P(Events, EveryQueueSeesABlockingWriteAtOnce) {
  constexpr size_t kCount = 100'000;
  const cl::Buffer buffer = zeros<int>(kCount);
  const std::array others{cl::CommandQueue(context, device),
                          cl::CommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                          cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE)};
  std::vector<int> values(kCount);
  for (int round = 1; round <= 300; ++round) {
    for (const int value : {-1, round}) {
      std::ranges::fill(values, value);
      queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, kCount * sizeof(int), values.data());
    }
    values.back() = 0;
    others[round % others.size()].enqueueReadBuffer(buffer, CL_TRUE, (kCount - 1) * sizeof(int), sizeof(int),
                                                    &values.back());
    ASSERT_EQ(values.back(), round);
  }
}

TEST_P(Events, ABlockingWriteComesAfterEarlierReadsAndBeforeWhatItsCallerReleases) {
  constexpr size_t kCount = 100'000;
  const cl::Buffer buffer = zeros<int>(kCount);
  const cl::CommandQueue other(context, device);
  for (int round = 1; round <= 100; ++round) {
    const std::vector<int> values(kCount, round);
    const auto readLast = [&](const cl::CommandQueue& from, int& into, const EventList& after) {
      from.enqueueReadBuffer(buffer, CL_FALSE, (kCount - 1) * sizeof(int), sizeof(int), &into, &after);
    };
    int found = -1;
    cl::UserEvent gate(context);
    const bool isBefore = round % 2 == 0;
    readLast(isBefore ? queue : other, found, isBefore ? EventList{} : EventList{gate});
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, kCount * sizeof(int), values.data());
    gate.setStatus(CL_COMPLETE);
    other.finish();
    ASSERT_EQ(found, isBefore ? round - 1 : round);
  }
}

TEST_P(Events, AnOutOfOrderQueueRunsWhatIsReadyAndHonoursBarriers) {
  const cl::CommandQueue loose(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl::Buffer number = zeros<cl_long>(1);
  cl::Kernel kernel = kernelOf(kAppendDigit);
  kernel.setArg(0, number);
  cl::UserEvent gate(context);
  appendDigit(loose, kernel, 2, {gate});
  appendDigit(loose, kernel, 1).wait();
  loose.enqueueBarrierWithWaitList();
  const cl::Event third = appendDigit(loose, kernel, 3);
  appendDigit(loose, kernel, 4, {third});
  EXPECT_EQ(statusOf(third), CL_QUEUED);
  gate.setStatus(CL_COMPLETE);
  loose.finish();
  EXPECT_THAT(download<cl_long>(number), ElementsAre(1234));
}

TEST_P(Events, AChainAcrossQueuesRunsInOrder) {
  const std::array queues{queue, cl::CommandQueue(context, device), cl::CommandQueue(context, device)};
  const cl::Buffer number = zeros<cl_long>(1);
  cl::Kernel kernel = kernelOf(kAppendDigit);
  kernel.setArg(0, number);
  EventList previous;
  for (int digit = 1; digit <= 18; ++digit) previous = {appendDigit(queues[digit % 3], kernel, digit % 10, previous)};
  previous[0].wait();
  EXPECT_THAT(download<cl_long>(number), ElementsAre(123456789012345678));
}

/// A kernel that ends when word 5 is set, and copies it to word 0. It gives up after some seconds.
std::string awaitingFlag(const bench::Target& target) {
  return format(
      "kernel void k(volatile global int* flag) {{ for (long i = 0; i < 1L << {} && !flag[5]; ++i) {{}} flag[0] = "
      "flag[5]; }}",
      target.isGpu ? 25 : 35);
}

TEST_P(Events, ATransferOnOneQueueEndsWhileAKernelRunsOnAnother) {
  // The kernel cannot end until the write has landed.
  const cl::Buffer flag = zeros<int>(1 << 18);
  const cl::Kernel spin = kernelOf(awaitingFlag(*target));
  const cl::CommandQueue other(context, device);
  const std::vector<int> ones((1 << 18) - 1, 1);
  const auto write = [&](const std::vector<int>& values) {
    other.enqueueWriteBuffer(flag, CL_TRUE, 4, values.size() * sizeof(int), values.data());
  };
  write(std::vector<int>(ones.size()));  // Loading code and pinning memory may wait for a GPU to go idle.
  launch(spin, 1, 1, flag);
  write(ones);
  EXPECT_EQ(download<int>(flag)[0], 1);
}

TEST_P(Events, CallsReturnWhileTheDeviceIsBusyAndAWaitListHoldsNothingLater) {
  const cl::Buffer flag = zeros<int>(8);
  const cl::Buffer data = zeros<char>(8 * kMiB);
  const cl::Kernel spin = kernelOf(awaitingFlag(*target));
  const cl::CommandQueue other(context, device);
  std::vector<char> host(8 * kMiB);
  const auto runBehindKernel = [&](int start) {
    std::vector<int> values(8, start);
    EventList reset(1);
    queue.enqueueWriteBuffer(flag, CL_FALSE, 0, 32, values.data(), nullptr, reset.data());
    launch(spin, 1, 1, flag);
    for (const size_t bytes : {size_t{64}, 48 * kKiB, 400 * kKiB, 8 * kMiB}) {
      queue.enqueueWriteBuffer(data, CL_FALSE, 0, bytes, host.data());
      queue.enqueueReadBuffer(data, CL_FALSE, 0, bytes, host.data());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // The driver is now waiting for the first read.
    const int one = 1;
    other.enqueueWriteBuffer(flag, CL_TRUE, 20, sizeof one, &one, &reset);
    return download<int>(flag)[0];
  };
  runBehindKernel(1);  // Loading code and pinning memory may wait for a GPU to go idle.
  EXPECT_EQ(runBehindKernel(0), 1);
}

TEST_P(Events, AFailureRunsDownALongChainToCallbacksAndBlockingCalls) {
  cl::UserEvent gate(context);
  EventList last{gate};
  for (int link = 0; link < 100000; ++link) {
    cl::Event next;
    queue.enqueueMarkerWithWaitList(&last, &next);
    last = {next};
  }
  const cl::Buffer untouched = zeros<int>(1);
  queue.enqueueFillBuffer(untouched, 1, 0, sizeof(int), &last);
  std::atomic<cl_int> heard = 1;
  last[0].setCallback(CL_COMPLETE, storeStatus, &heard);
  gate.setStatus(-99);
  EXPECT_EQ(codeOf([&] { last[0].wait(); }), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_TRUE(eventually([&] { return heard < 0; }));
  int value = 7;
  EXPECT_EQ(codeOf([&] { queue.enqueueReadBuffer(untouched, CL_TRUE, 0, sizeof value, &value, &last); }),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, 7);
  EXPECT_THAT(download<int>(untouched), ElementsAre(0));
}

TEST_P(Events, ACallbackFiresUnaskedAndMayEnqueueAndReleaseItsEvent) {
  struct State {
    cl::CommandQueue queue;
    cl::Buffer buffer;
    std::atomic<cl_int> status = 1;
  } state{queue, zeros<int>(1)};
  cl::Event first;
  queue.enqueueFillBuffer(state.buffer, 1, 0, sizeof(int), nullptr, &first);
  clSetEventCallback(
      std::exchange(first(), nullptr), CL_COMPLETE,
      [](cl_event event, cl_int, void* data) {
        auto& shared = *static_cast<State*>(data);
        clReleaseEvent(event);
        cl::Event second;
        shared.queue.enqueueFillBuffer(shared.buffer, 2, 0, sizeof(int), nullptr, &second);
        second.setCallback(CL_COMPLETE, storeStatus, &shared.status);
      },
      &state);
  ASSERT_TRUE(eventually([&] { return state.status == CL_COMPLETE; }));
  EXPECT_THAT(download<int>(state.buffer), ElementsAre(2));
}

TEST_P(Events, PollingAloneSeesACommandComplete) {
  const cl::Event event = launch(kernelOf(kAppendDigit), 1, 1, zeros<cl_long>(1), 1);
  EXPECT_TRUE(eventually([&] { return statusOf(event) == CL_COMPLETE; }));
}

TEST_P(Events, ObjectsReleasedWithWorkPendingGoOnceItIsDone) {
  std::atomic<int> destroyed = 0;
  std::vector<int> result(1024);
  cl::UserEvent gate;
  {
    cl::Context own(device);
    gate = cl::UserEvent(own);
    const EventList afterGate{gate};
    cl::Buffer buffer(own, CL_MEM_READ_WRITE, 4096);
    buffer.setDestructorCallback([](cl_mem, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &destroyed);
    clSetContextDestructorCallback(
        own(), [](cl_context, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &destroyed);
    const cl::CommandQueue brief(own, device);
    brief.enqueueFillBuffer(buffer, 6, 0, 4096, &afterGate);
    brief.enqueueReadBuffer(buffer, CL_FALSE, 0, 4096, result.data());
  }
  EXPECT_EQ(destroyed, 0);
  gate.setStatus(CL_COMPLETE);
  gate = cl::UserEvent();
  ASSERT_TRUE(eventually([&] { return destroyed == 2; }));
  EXPECT_THAT(result, Each(6));
}

TEST_P(Events, ProfilingTimesAreInOrderAndOnTheHostsClock) {
  queue = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
  const cl::Kernel kernel = kernelOf(
      "kernel void k(global float* a) { for (int i = 0; i < 999; ++i) a[get_global_id(0)] = sin(a[get_global_id(0)]); "
      "}");
  const cl::Buffer buffer = zeros<float>(4096);
  std::vector<cl_ulong> times{device.getHostTimer()};
  const cl::Event first = launch(kernel, 4096, cl::NullRange, buffer);
  const cl::Event second = launch(kernel, 4096, cl::NullRange, buffer);
  queue.finish();
  times.insert(
      times.end(),
      {first.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), first.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
       first.getProfilingInfo<CL_PROFILING_COMMAND_START>(), first.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
       second.getProfilingInfo<CL_PROFILING_COMMAND_START>(), second.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
       device.getHostTimer() + 1'000'000});
  EXPECT_TRUE(std::ranges::is_sorted(times)) << testing::PrintToString(times);
  EXPECT_LT(times[3], times[4]);
}

TEST_P(Events, SixteenThreadsShareAContextAndAQueue) {
  const cl::Program program = target->build(
      "kernel void k(global int* a, int n) { for (int i = 0; i < n; ++i) atomic_inc(a + get_global_id(0)); }");
  const cl::Buffer shared = zeros<int>(64);
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (int thread = 0; thread < 16; ++thread) {
    threads.emplace_back([&] {
      const cl::Kernel kernel(program, "k");
      const cl::CommandQueue own(context, device);
      for (int round = 0; round < 50; ++round) {
        const EventList counted{launch(kernel, 64, cl::NullRange, shared, 1)};
        const cl::Buffer temporary(context, CL_MEM_READ_WRITE, 256);
        own.enqueueFillBuffer(temporary, round, 0, 256, &counted);
        int found = -1;
        own.enqueueReadBuffer(temporary, CL_TRUE, 252, sizeof found, &found);
        EXPECT_EQ(found, round);
      }
    });
  }
  threads.clear();
  EXPECT_THAT(download<int>(shared), Each(800));
}

}  // namespace
}  // namespace cruller::test
