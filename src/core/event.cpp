#include "src/core/event.hpp"

#include "src/core/queue.hpp"

namespace cruller::core {

Event::Event(Context& context)
    : context_(context), userContext_(context.ref()), type_(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event(Queue& queue, cl_command_type type, std::unique_ptr<Operation> operation)
    : context_(queue.context()),
      queue_(queue.ref()),
      type_(type),
      placement_(operation->placement),
      isProfiled_((queue.properties() & CL_QUEUE_PROFILING_ENABLE) != 0),
      note_(traceTool.isOn() ? noteCommand(std::move(operation->note), queue, type) : nullptr),
      status_(CL_QUEUED),
      operation_(std::move(operation)) {
  if (isProfiled_) times_.queued = nowNanoseconds();
}

Event::~Event() = default;

}  // namespace cruller::core
