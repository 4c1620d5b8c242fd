#include "src/api/enqueue.hpp"

namespace cruller::api {

void submit(const Command& command, BuildOperation build) {
  Queue& queue = get(command.queue);
  const std::vector<Event*> waitList = getAll(
      listOf(command.waitList, command.waitCount, "events", CL_INVALID_EVENT_WAIT_LIST), CL_INVALID_EVENT_WAIT_LIST);
  for (Event* event : waitList) inContext(*event, queue.context(), "event in the wait list");

  const auto event = std::allocate_shared<Event>(Recycling<Event>(), queue, command.type, build(queue));
  const bool isBarrier = command.type == CL_COMMAND_BARRIER;
  const bool awaitsEarlier = waitList.empty() && (isBarrier || command.type == CL_COMMAND_MARKER);
  queue.context().scheduler().enqueue(
      event, {waitList, command.event != nullptr, command.isBlocking != CL_FALSE, awaitsEarlier, isBarrier});
  if (command.event != nullptr) *command.event = event->retain();
}

}  // namespace cruller::api
