#pragma once
// The sections of the doctor's report, and the facts that several of them need.

#include <algorithm>

#include "tools/doctor/probe.hpp"
#include "tools/doctor/report.hpp"

namespace cruller::tools::doctor {

inline constexpr std::string_view kCruller = "Cruller";
inline constexpr unsigned kNvidia = 0x10de;

/// As sysfs writes it.
inline std::string pciAddress(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return format("{:04x}:{:02x}:{:02x}.{}", domain, bus, device, function);
}

/// Empty if the variable is not set.
inline std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// What a program finds through the loader.
struct Listing {
  struct Device {
    std::string platform;
    std::string name;
    bool isGpu;
    std::string pciAddress;  ///< Empty if it gives none.

    [[nodiscard]] bool isCrullerGpu() const { return isGpu && platform == kCruller; }
  };

  std::string failure;
  std::vector<std::string> platforms;
  std::vector<Device> devices;
  std::vector<std::string> gpuRefusals;  ///< Cruller's own reason for each GPU that it passed over.
  std::vector<std::string> complaints;   ///< What it said of its settings.

  [[nodiscard]] bool has(std::string_view platform) const { return std::ranges::count(platforms, platform) != 0; }
  [[nodiscard]] bool hasCrullerGpu() const { return std::ranges::any_of(devices, &Device::isCrullerGpu); }
};

/// A display or compute device that the kernel knows.
struct Adapter {
  std::string address;  ///< On the PCI bus, or else its kind of bus.
  unsigned vendorId = 0;
  unsigned deviceId = 0;
  std::string kernelDriver;
  std::string renderNode;
  std::string cardNode;
};

Listing listThroughLoader();
std::vector<Adapter> findAdapters();

void checkLoader(Report& report, const Listing& listing);
void checkIcdFiles(Report& report, const Listing& listing);
void checkCuda(Report& report, const Listing& listing, const std::vector<Adapter>& adapters);
void checkAdapters(Report& report, const Listing& listing, const std::vector<Adapter>& adapters);
void checkDevices(Report& report, const Listing& listing);
void checkCache(Report& report);

}  // namespace cruller::tools::doctor
