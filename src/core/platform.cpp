#include "src/core/platform.hpp"

namespace cruller::core {

Platform& Platform::get() {
  // Never destroyed: the application's own exit handlers may still make calls.
  static auto* const platform = new Platform;
  return *platform;
}

const std::vector<Ref<Device>>& Platform::devices() {
  std::call_once(discovered_, [&] {
    backends_ = backend::discoverDevices();
    for (const auto& backend : backends_) devices_.push_back(std::make_shared<Device>(*backend));
  });
  return devices_;
}

}  // namespace cruller::core
