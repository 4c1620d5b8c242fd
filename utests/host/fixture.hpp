#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <cruller/host.hpp>
#include <numeric>
#include <thread>

namespace cruller::host::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::Not;

/// Matches a function that throws an `Error` with this code and these words.
inline auto fails(cl_int code, const std::string& words) {
  return testing::Throws<Error>(
      AllOf(testing::Property(&Error::code, code), testing::Property(&Error::what, HasSubstr(words))));
}

#define EXPECT_REFUSED(call, code, words) EXPECT_THAT([&] { static_cast<void>(call); }, fails(code, words))

/// Polls for up to ten seconds.
bool eventually(const auto& condition) {
  for (int poll = 0; poll < 10000 && !condition(); ++poll) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

/// Gives a command that was not held back the time to run.
inline void letRun() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

inline bool isPending(const cl::Event& event) { return detail::statusOf(event) > CL_COMPLETE; }

template <typename T = int>
std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <typename T = int>
std::vector<T> contentsOf(const Buffer& buffer) {
  return Argument(buffer).read<T>();
}

/// A user event that holds commands back. It opens at the end of its scope, so a test that fails does not hang.
class Gate : public cl::UserEvent {
 public:
  explicit Gate(const Device& device = activeDevice()) : cl::UserEvent(device.context()) {}
  ~Gate() { open(); }
  void open(cl_int status = CL_COMPLETE) {
    if (!std::exchange(isOpen_, true)) setStatus(status);
  }

 private:
  bool isOpen_ = false;
};

/// A temporary folder, with a name that is awkward to quote.
class Folder {
 public:
  Folder() { std::filesystem::create_directories(path); }
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path save(const std::string& name, std::string_view contents) const {
    std::ofstream(path / name, std::ios::binary) << contents;
    return path / name;
  }

  const std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) / ("cruller's \"host\" t\\ests é " + std::to_string(getpid()));
};

/// A test that runs on each device that the loader finds, as the active one.
class DeviceTest : public testing::TestWithParam<cl::Device> {
 protected:
  /// Another queue in the same context.
  [[nodiscard]] Device withQueue(cl_command_queue_properties properties = 0) const {
    return Device(cl::CommandQueue(device.context(), device.id(), properties));
  }
  [[nodiscard]] bool hasImages() const { return device.id().getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE; }
  void TearDown() override { device.queue().finish(); }

  const Device device{GetParam()};
  const ActiveDevice active{device};
};

#define SKIP_WITHOUT_IMAGES() \
  if (!hasImages()) GTEST_SKIP() << "the device has no images"

inline std::string nameOf(const testing::TestParamInfo<cl::Device>& which) {
  std::string name = cl::Platform(which.param.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  const bool isGpu = (which.param.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  return name + (isGpu ? "_gpu" : "_cpu") + std::to_string(which.index);
}

/// With no device at all, Google Test fails the suite as never instantiated.
#define DEVICE_SUITE(Name) \
  using Name = DeviceTest; \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(allDevices()), nameOf)

}  // namespace cruller::host::test
