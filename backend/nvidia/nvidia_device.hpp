#pragma once

#include "backend/device.hpp"

namespace cruller::backend::nvidia {

/// One device for each GPU that the CUDA driver shows; none if that driver is missing or broken.
std::vector<std::unique_ptr<Device>> discoverDevices();

}  // namespace cruller::backend::nvidia
