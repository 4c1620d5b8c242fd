#include "src/core/queue.hpp"

namespace cruller::core {
namespace {

constexpr size_t kOutOfOrderLanes = 4;

}  // namespace

Queue::Queue(Context& context, Device& device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> propertyList)
    : context_(context.ref()),
      device_(device.ref()),
      properties_(properties),
      propertyList_(std::move(propertyList)),
      lanes_(isInOrder() || !device.capabilities().isAsynchronous ? 1 : kOutOfOrderLanes) {
  for (Lane& lane : lanes_) lane.stream = device.hardware().backend.createStream();
}

}  // namespace cruller::core
