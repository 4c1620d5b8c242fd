// The driver as a guest in someone else's process. Tests that change the process run in a fresh one.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cfenv>
#include <clocale>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* kEndless = "kernel void k(volatile global int* a) { while (a[0] == 0) {} }";

/// Builds and runs a kernel in a new context. Its source is new to the cache unless `value` has been used before.
bool computes(const char* deviceName, int value) {
  const bench::Target target(findDevice(deviceName).value_or(cl::Device()));
  cl::Kernel kernel(target.build(format("kernel void k(global float* a) {{ for (int i = 0; i < 99; ++i) "
                                        "a[get_global_id(0)] = 0 / a[0] > 1 ? 0 : {}; }}",
                                        value)),
                    "k");
  const cl::Buffer buffer(target.context, CL_MEM_READ_WRITE, 4 * kMiB);
  target.queue.enqueueFillBuffer(buffer, 0.0F, 0, 4 * kMiB);
  kernel.setArg(0, buffer);
  target.queue.enqueueNDRangeKernel(kernel, 1, 4096);
  float found = 0;
  target.queue.enqueueReadBuffer(buffer, CL_TRUE, 4096, sizeof found, &found);
  return found == static_cast<float>(value);
}

size_t residentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

int exitStatusOf(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// NOLINTBEGIN(concurrency-mt-unsafe): changing the process is the point.

/// Runs this test again in a new process, with `body` this time, and expects that to print nothing.
void inFreshProcess(const std::function<void()>& body) {
  EXPECT_EXIT((alarm(120), body(), std::exit(testing::Test::HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "^$");
}

DEVICE_SUITE(HostProcess);

TEST_P(HostProcess, SignalHandlersAndTheFloatModeStayAsFoundAndNoTrapFires) {
  inFreshProcess([&] {
    const auto handlers = [] {
      std::vector<sighandler_t> all;
      for (int signal = 1; signal < SIGRTMIN - 2; ++signal) {
        struct sigaction action{};
        sigaction(signal, nullptr, &action);
        all.push_back(action.sa_handler);
      }
      return all;
    };
    const std::vector<sighandler_t> before = handlers();
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    EXPECT_TRUE(computes(GetParam(), 1));
    EXPECT_THAT(results<float>(kernelOf("kernel void k(global float* a, float x) { a[0] = 1 + x; a[1] = 1 / a[1]; }"),
                               2, 1, 1, 1e-10F),
                ElementsAre(1, INFINITY));
    EXPECT_EQ(fegetexcept(), FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(handlers(), before);
  });
}

TEST_P(HostProcess, PrintfAndLiteralsIgnoreADecimalCommaLocale) {
  locale_t german = newlocale(LC_ALL_MASK, "de_DE.UTF-8", nullptr);
  if (german == nullptr) GTEST_SKIP() << "the de_DE.UTF-8 locale is not installed";
  locale_t saved = uselocale(german);
  std::setlocale(LC_ALL, "de_DE.UTF-8");
  testing::internal::CaptureStdout();
  launch(kernelOf(R"(kernel void k(float x) { printf("%.2f", x * 1.5f); })"), 1, 1, 0.5F).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0.75");
  std::setlocale(LC_ALL, "C");
  EXPECT_EQ(uselocale(saved), german);
  freelocale(german);
}

TEST_P(HostProcess, ExitIsPromptWithWorkPending) {
  inFreshProcess([&] {
    const cl::Buffer never = zeros<int>(1);
    launch(kernelOf(kEndless), 1, 1, never);
    queue.enqueueMarkerWithWaitList();
    std::this_thread::sleep_for(20ms);
    alarm(10);
    std::exit(0);
  });
}

TEST_P(HostProcess, AForkedChildGetsErrorsForOldObjectsAndCanStartAgainOnTheCpu) {
  ASSERT_TRUE(computes("cpu", 2));
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(clFinish(queue()) == CL_INVALID_COMMAND_QUEUE && computes("cpu", 3) ? 0 : 1);
  }
  EXPECT_EQ(exitStatusOf(child), 0);
  EXPECT_TRUE(computes(GetParam(), 4));
}

TEST_P(HostProcess, WaitingAndIdlingLeaveThreadsAsleep) {
  const auto processorTime = [] {
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  ASSERT_TRUE(computes(GetParam(), 5));
  cl::UserEvent gate(context);
  const std::vector<cl::Event> afterGate{gate};
  queue.enqueueMarkerWithWaitList(&afterGate);
  const auto before = processorTime();
  const std::jthread opener([&] {
    std::this_thread::sleep_for(500ms);
    gate.setStatus(CL_COMPLETE);
  });
  queue.finish();
  EXPECT_LT(processorTime() - before, 25ms);
}

TEST_P(HostProcess, MemoryDoesNotGrowWithRoundsOrBuilds) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "the sanitizer holds freed memory back, and finds leaks itself";
#endif
  const auto work = [&](int rounds, int builds) {
    for (int round = 0; round < rounds; ++round) {
      cl::Event event;
      queue.enqueueFillBuffer(cl::Buffer(context, CL_MEM_READ_WRITE, 4096), round, 0, 4096, nullptr, &event);
    }
    for (int build = 0; build < builds; ++build) {
      // Generating code for each would take a GPU half a minute.
      const cl::Kernel kernel = kernelOf(format("kernel void k(global int* a) {{ *a = {}; }}", builds + build));
      if (build % 8 == 0) launch(kernel, 1, 1, zeros<int>(1)).wait();
    }
    queue.finish();
    return residentBytes();
  };
  const size_t warm = work(20000, 100);
  EXPECT_LT(work(100000, GetParam() == std::string("cpu") ? 1000 : 200), warm + (12 * kMiB));
}

TEST(Process, AGpuFaultFailsItsEventsWithAReasonAndSparesTheCpu) {
  if (!findDevice("gpu")) GTEST_SKIP() << "there is no gpu device";
  inFreshProcess([&] {
    static std::string heard;
    bench::Target gpu(findDevice("gpu").value_or(cl::Device()));
    gpu.context = cl::Context(gpu.device, nullptr, [](const char* text, const void*, size_t, void*) { heard += text; });
    gpu.queue = cl::CommandQueue(gpu.context, gpu.device);
    cl::Event event;
    gpu.queue.enqueueNDRangeKernel({gpu.build("kernel void k() { *(volatile global int*)64 = 1; }"), "k"},
                                   cl::NullRange, 1, 1, nullptr, &event);
    EXPECT_EQ(codeOf([&] { event.wait(); }), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(clFinish(gpu.queue()), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(heard, HasSubstr("illegal memory access"));
    EXPECT_TRUE(computes("cpu", 6));
  });
}

TEST(Process, WorksWithNoHomeNoPathAndAnUnusableCache) {
  for (const char* cache : {"", "/proc/no/such/folder", "/dev/null"}) {
    inFreshProcess([&] {
      for (const char* name : {"HOME", "XDG_CACHE_HOME"}) unsetenv(name);
      setenv("PATH", "", 1);
      setenv("CRULLER_CACHE_DIR", cache, 1);
      EXPECT_TRUE(computes("cpu", 7));
    });
  }
}

TEST(Process, AnotherLlvmInTheProcessDoesNoHarm) {
  constexpr const char* kSharedLlvm = "/usr/lib/x86_64-linux-gnu/libLLVM.so.22.1";
  if (!fs::exists(kSharedLlvm)) GTEST_SKIP() << "there is no shared LLVM";
  inFreshProcess([&] {
    EXPECT_NE(dlopen(kSharedLlvm, RTLD_NOW | RTLD_GLOBAL), nullptr);
    EXPECT_TRUE(computes("cpu", 8));
  });
}

TEST(Process, TheLogExplainsFailedCallsOnlyWhenAsked) {
  const auto failOnce = [] {
    std::exit(clGetDeviceInfo(findDevice("cpu").value_or(cl::Device())(), 0, 0, nullptr, nullptr) == CL_INVALID_VALUE
                  ? 0
                  : 1);
  };
  EXPECT_EXIT((setenv("CRULLER_LOG", "error", 1), failOnce()), testing::ExitedWithCode(0),
              "cruller: clGetDeviceInfo failed with CL_INVALID_VALUE: 0x0 is not a query");
  EXPECT_EXIT((unsetenv("CRULLER_LOG"), failOnce()), testing::ExitedWithCode(0), "^$");
}

TEST(Process, ManyProcessesShareABoundedCacheThroughKillsAndDamage) {
  inFreshProcess([&] {
    const fs::path cache = fs::path(getenv("CRULLER_CACHE_DIR")) / "shared";
    setenv("CRULLER_CACHE_DIR", cache.c_str(), 1);
    setenv("CRULLER_CACHE_MIB", "1", 1);
    const auto runChildren = [](bool killsSome) {
      std::array<pid_t, 6> children{};
      for (size_t index = 0; index < children.size(); ++index) {
        children[index] = fork();
        if (children[index] != 0) continue;
        for (size_t value = 0; value < 30; ++value) {
          if (!computes("cpu", static_cast<int>(value + (index * 20)))) _exit(1);
        }
        _exit(0);
      }
      for (size_t index = 0; index < children.size(); ++index) {
        const bool dies = killsSome && index % 3 == 0;
        if (dies) std::this_thread::sleep_for(150ms), kill(children[index], SIGKILL);
        const int status = exitStatusOf(children[index]);
        EXPECT_TRUE(dies || status == 0);
      }
    };
    runChildren(true);
    for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
      std::fstream(entry.path(), std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(entry.file_size() / 2))
          << "damage";
    }
    runChildren(false);
    uintmax_t bytes = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
      bytes += entry.file_size();
      EXPECT_EQ(entry.status().permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none);
    }
    EXPECT_THAT(bytes, testing::AllOf(testing::Gt(0), testing::Le(kMiB)));
  });
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace cruller::test
