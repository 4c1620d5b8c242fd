#include "utests/driver/fixture.hpp"

#include <thread>

namespace cruller::test {

std::optional<cl::Device> findDevice(std::string_view name) {
  for (const cl::Device& device : bench::allDevices()) {
    const bool isGpu = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU;
    const bool isSimulated = device.getInfo<CL_DEVICE_NAME>().starts_with("Simulated");
    if (name == (isGpu ? "gpu" : isSimulated ? "simulated" : "cpu")) return device;
  }
  return std::nullopt;
}

cl_int codeOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const cl::Error& error) {
    return error.err();
  }
  return CL_SUCCESS;
}

bool eventually(const std::function<bool()>& condition) {
  for (int poll = 0; poll < 10000 && !condition(); ++poll) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

void DeviceTest::SetUp() {
  const std::optional<cl::Device> found = findDevice(GetParam());
  ASSERT_FALSE(bench::allDevices().empty()) << "the loader did not find the driver";
  if (!found) GTEST_SKIP() << "there is no " << GetParam() << " device";
  target = std::make_unique<bench::Target>(*found);
  device = target->device;
  context = target->context;
  queue = target->queue;
}

cl::Kernel DeviceTest::kernelOf(const std::string& source, const std::string& options) const {
  std::vector<cl::Kernel> kernels;
  target->build(source, options).createKernels(&kernels);
  return kernels.at(0);
}

std::string DeviceTest::buildError(const std::string& source, const std::string& options) const {
  const cl::Program program(context, source);
  EXPECT_EQ(clBuildProgram(program(), 0, nullptr, options.c_str(), nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(device), CL_BUILD_ERROR);
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
}

}  // namespace cruller::test
