#pragma once

#include "src/core/launch.hpp"
#include "src/core/operation.hpp"

namespace cruller::core {

/// A launch that gets a buffer for its printf records, and prints them to stdout before it ends.
std::unique_ptr<Operation> makePrintfLaunch(Device& device, KernelLaunch launch);

}  // namespace cruller::core
