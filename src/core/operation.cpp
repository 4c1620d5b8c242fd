#include "src/core/operation.hpp"

#include "src/core/device.hpp"

namespace cruller::core {

Operation::Placement Operation::placeOn(const Device& device, bool isBrief) {
  if (device.capabilities().isAsynchronous) return Placement::Stream;
  return isBrief ? Placement::Caller : Placement::Worker;
}

std::unique_ptr<Operation> makeMarker(const Device& device) {
  return std::make_unique<Operation>(Operation::placeOn(device, true));
}

}  // namespace cruller::core
