#include "src/core/command_buffer.hpp"

#include "src/core/transfers.hpp"

namespace cruller::core {

using Placement = Operation::Placement;

cl_uint CommandBuffer::record(std::span<const cl_uint> after, FunctionRef<std::unique_ptr<Operation>()> build) {
  const std::scoped_lock lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION, "the command buffer has been finalised");
  for (const cl_uint point : after) {
    require(point >= 1 && point <= operations_.size(), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
            "{} is not one of the buffer's sync points", point);
  }
  operations_.push_back(build());
  return operations_.size();
}

void CommandBuffer::finalize() {
  const std::scoped_lock lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION, "the command buffer has been finalised");
  Device& device = queue_->device();
  const bool staysOnDevice =
      device.capabilities().isAsynchronous && std::ranges::all_of(operations_, [](const auto& operation) {
        return operation->placement == Placement::Stream && !operation->finishesOnHost && !operation->readsHostMemory;
      });
  if (staysOnDevice) {
    recording_ = device.hardware().backend.createStream()->record([&](backend::Stream& stream) {
      for (const auto& operation : operations_) operation->run(stream);
    });
    placement_ = Placement::Stream;
    // The host cannot tell when each of them runs, so the trace has only the buffer as a whole.
    for (const auto& operation : operations_) operation->note.reset();
  }
  // The operations keep their memory alive themselves; a replay needs the list only to migrate it.
  for (const auto& operation : operations_) {
    if (context().hasSeparateMemories()) uses_.insert(uses_.end(), operation->uses.begin(), operation->uses.end());
  }
  isFinal_ = true;
}

std::unique_ptr<Operation> CommandBuffer::makeReplay() {
  require(isFinal_, CL_INVALID_OPERATION, "the command buffer has not been finalised");
  std::unique_ptr<Operation> replay =
      makeOperation(placement_, [self = ref()](backend::Stream& stream) { self->run(stream); });
  replay->uses = uses_;
  return replay;
}

void CommandBuffer::run(backend::Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (recording_) {
    stream.replay(*recording_);
    return;
  }
  Device& device = queue_->device();
  const bool waitsForEach = placement_ == Placement::Worker && device.capabilities().isAsynchronous;
  for (const auto& operation : operations_) {
    if (waitsForEach) {
      runNow(device, *operation);
    } else {
      const TracedWork traced(operation->note);
      operation->run(stream);
    }
  }
}

}  // namespace cruller::core
