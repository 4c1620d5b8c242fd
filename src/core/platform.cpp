#include "src/core/platform.hpp"

namespace cruller::core {

Platform& Platform::get() {
  // Never destroyed: the application's own exit handlers may still make calls.
  static auto* const platform = new Platform;
  return *platform;
}

const std::vector<Ref<Device>>& Platform::devices() {
  // Not call_once, which would abort on an exception: its cleanup runs in the C library, with another unwinder.
  static const auto* const all = [] {
    auto found = std::make_unique<std::vector<Ref<Device>>>();
    // Like the platform, these are never destroyed.
    for (auto& backend : backend::discoverDevices()) found->push_back(std::make_shared<Device>(*backend.release()));
    return found.release();
  }();
  return *all;
}

}  // namespace cruller::core
