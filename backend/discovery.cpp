#include <algorithm>

#include "backend/cpu/cpu_device.hpp"
#include "backend/cpu/simulated_device.hpp"
#include "backend/device.hpp"
#include "backend/nvidia/nvidia_device.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace cruller::backend {

std::vector<std::unique_ptr<Device>> discoverDevices() {
  std::string list(settings::kDevices.text());
  for (char& letter : list) letter = letter == ' ' ? ',' : static_cast<char>(std::tolower(letter));
  std::vector<std::string_view> names = split(list, ',');
  if (names.empty()) names = split(settings::kDevices.fallback, ',');
  const auto take = [&](std::string_view name) { return std::erase(names, name) > 0; };

  std::vector<std::unique_ptr<Device>> devices;
  if (take("gpu")) devices = nvidia::discoverDevices();
  if (take("cpu")) devices.push_back(std::make_unique<cpu::CpuDevice>());
  if (take("simulated")) devices.push_back(std::make_unique<cpu::SimulatedDevice>());
  for (const std::string_view name : names) {
    log(LogLevel::Error, "{} names '{}', which is neither gpu nor cpu", settings::kDevices.name, name);
  }
  return devices;
}

}  // namespace cruller::backend
