#include "benchmark/target.hpp"

#include "cruller/host/device.hpp"
#include "support/text.hpp"

namespace cruller::bench {

Target::Target(const cl::Device& chosen)
    : device(chosen),
      context(chosen),
      queue(context, chosen),
      platform(platformNameOf(chosen)),
      name(chosen.getInfo<CL_DEVICE_NAME>()),
      driverVersion(chosen.getInfo<CL_DRIVER_VERSION>()),
      isGpu((chosen.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0) {}

cl::Program Target::build(const std::string& source, const std::string& options) const {
  cl::Program program(context, source);
  try {
    program.build(device, options.c_str());
  } catch (const cl::BuildError&) {
    throw std::runtime_error("the build failed: " + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return program;
}

std::vector<cl::Device> allDevices() { return host::allDevices(); }

std::string platformNameOf(const cl::Device& device) {
  return cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
}

std::string describe(const std::exception& error) {
  const auto* call = dynamic_cast<const cl::Error*>(&error);
  return call != nullptr ? format("{} returned {}", call->what(), errorName(call->err())) : error.what();
}

}  // namespace cruller::bench
