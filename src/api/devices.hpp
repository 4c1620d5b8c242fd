#pragma once

#include "src/api/entry.hpp"

namespace cruller::api {

/// A null platform means this one.
Platform& getPlatform(cl_platform_id platform);

/// Throws if the type is not valid, or if no device has it.
std::vector<Ref<Device>> devicesOfType(cl_device_type type);

Device& getDeviceOf(const Context& context, cl_device_id device);

}  // namespace cruller::api
