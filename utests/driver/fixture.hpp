#pragma once

#include <gmock/gmock.h>

#include <optional>

#include "benchmark/target.hpp"
#include "support/numeric.hpp"
#include "support/text.hpp"

namespace cruller::test {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// "gpu", "cpu" or "simulated"; nothing if this machine has no such device.
std::optional<cl::Device> findDevice(std::string_view name);

/// The error code that the call throws, or CL_SUCCESS.
cl_int codeOf(const std::function<void()>& call);

/// Polls for up to ten seconds.
bool eventually(const std::function<bool()>& condition);

/// A test that runs on each device, with a context and a queue.
class DeviceTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;

  [[nodiscard]] cl::Kernel kernelOf(const std::string& source, const std::string& options = "") const;
  /// The log of a build that has to fail.
  [[nodiscard]] std::string buildError(const std::string& source, const std::string& options = "") const;

  template <typename T>
  cl::Buffer upload(std::vector<T> values) const {
    return {context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
  }

  template <typename T>
  cl::Buffer zeros(size_t count) const {
    return upload(std::vector<T>(count));
  }

  template <typename T>
  std::vector<T> download(const cl::Buffer& buffer) const {
    std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
    return values;
  }

  template <typename... Arguments>
  cl::Event launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                   const Arguments&... arguments) const {
    cl::Kernel handle(kernel(), true);
    [[maybe_unused]] cl_uint index = 0;
    (handle.setArg(index++, arguments), ...);
    cl::Event event;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, &event);
    return event;
  }

  /// Runs a kernel whose first argument is `count` results, one for each work-item unless `global` says otherwise.
  template <typename T, typename... Arguments>
  std::vector<T> results(const cl::Kernel& kernel, size_t count, const cl::NDRange& global, const cl::NDRange& local,
                         const Arguments&... arguments) const {
    const cl::Buffer out = zeros<T>(count);
    launch(kernel, global, local, out, arguments...);
    return download<T>(out);
  }

  std::unique_ptr<bench::Target> target;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// Declares a suite of tests that run on every device. Those for a device that is missing say that they were skipped.
#define DEVICE_SUITE(Name)                                                     \
  using Name = DeviceTest;                                                     \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::Values("gpu", "cpu", "simulated"), \
                           [](const auto& which) { return which.param; })

}  // namespace cruller::test
