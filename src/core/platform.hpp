#pragma once

#include "src/core/device.hpp"

namespace cruller::core {

class Platform final : public Object<Platform, _cl_platform_id, Tag::Platform> {
 public:
  static constexpr const char* kName = "Cruller";
  static constexpr const char* kProfile = "FULL_PROFILE";
  static constexpr const char* kVersion = "OpenCL 3.0 Cruller " CRULLER_VERSION;

  static Platform& get();

  /// GPUs first. They are looked for on the first call, so that listing platforms loads no GPU driver.
  const std::vector<Ref<Device>>& devices();

 private:
  Platform() = default;
};

}  // namespace cruller::core
