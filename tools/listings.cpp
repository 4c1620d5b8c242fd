#include <iostream>

#include "benchmark/target.hpp"
#include "support/numeric.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"
#include "tools/commands.hpp"

namespace cruller::tools {

int listDevices() {
  bool sawCruller = false;
  for (const cl::Device& device : bench::allDevices()) {
    const std::string platform = bench::platformNameOf(device);
    sawCruller |= platform == "Cruller";
    std::cout << format("{}: {} {}, {} compute units, {} MiB\n", platform,
                        (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0 ? "GPU" : "CPU",
                        device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                        device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / kMiB);
  }
  if (!sawCruller) throw std::runtime_error(kNoDriver);
  return 0;
}

int listSettings() {
  for (const Setting& setting : settings::kAll) {
    std::cout << format("{}={}\n    {}.\n    Default: {}\n", setting.name, setting.text(), setting.meaning,
                        setting.fallback);
  }
  return 0;
}

}  // namespace cruller::tools
