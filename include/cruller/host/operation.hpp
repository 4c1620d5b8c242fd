#pragma once
// How every operation is enqueued: what it waits for, whether it blocks, and what has to live until it completes.

#include <memory>
#include <string_view>

#include "cruller/host/device.hpp"

namespace cruller::host {

/// Null events in it are ignored.
using WaitList = std::vector<cl::Event>;

/// The last parameter of every operation. Make one with `blocking` or `nonBlocking`.
struct Sync {
  WaitList waitList;
  bool blocks;
};

inline Sync blocking(WaitList waitList = {}) { return {std::move(waitList), true}; }
inline Sync nonBlocking(WaitList waitList = {}) { return {std::move(waitList), false}; }

namespace detail {

/// A null event counts as complete.
inline cl_int statusOf(const cl::Event& event) {
  if (event() == nullptr) return CL_COMPLETE;
  const auto status = query<cl_int>(clGetEventInfo, event(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  // Intel's runtime calls a command complete that it dropped when its wait list failed. Only waiting for it tells.
  return status == CL_COMPLETE ? clWaitForEvents(1, &event()) : status;
}

/// Returns when the event has completed or failed.
inline void settle(const cl::Event& event) {
  if (event() != nullptr) clWaitForEvents(1, &event());
}

inline void wait(const cl::Event& event, std::string_view action) {
  settle(event);
  check(statusOf(event), action);
}

inline void CL_CALLBACK dropOwner(cl_event /*event*/, cl_int /*status*/, void* owner) {
  delete static_cast<std::shared_ptr<const void>*>(owner);
}

}  // namespace detail

/// Holds a reference until the event completes or fails. It may be dropped on a thread of the driver, so the object's
/// destructor must not wait for OpenCL.
inline void keepUntil(const cl::Event& event, const std::shared_ptr<const void>& owner) {
  if (!owner || event() == nullptr) return;
  auto* held = new std::shared_ptr<const void>(owner);
  if (clSetEventCallback(event(), CL_COMPLETE, detail::dropOwner, held) == CL_SUCCESS) return;
  detail::settle(event);
  delete held;
}

namespace detail {

/// Calls `enqueue(queue, count, events, &event)`, which must not block, and then does as `sync` says.
cl::Event submit(const Device& device, const Sync& sync, std::string_view action, const auto& enqueue,
                 const std::shared_ptr<const void>& hostMemory = nullptr) {
  std::vector<cl_event> events;
  for (const cl::Event& event : sync.waitList) {
    if (event() == nullptr) continue;
    // A driver would crash on another driver's event.
    require(query<cl_context>(clGetEventInfo, event(), CL_EVENT_CONTEXT) == device.context()(), CL_INVALID_CONTEXT,
            action, " cannot wait for an event of another context");
    // Some drivers would run the command as if nothing had happened.
    require(statusOf(event) >= 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, action,
            " cannot wait for an event that has failed");
    events.push_back(event());
  }
  cl_event handle = nullptr;
  cl_command_queue queue = device.queue()();
  check(enqueue(queue, static_cast<cl_uint>(events.size()), events.empty() ? nullptr : events.data(), &handle), action);
  cl::Event event(handle);
  if (sync.blocks) {
    wait(event, action);
  } else {
    keepUntil(event, hostMemory);
    // Otherwise it might never start, and another queue could not wait for it.
    check(clFlush(queue), action);
  }
  return event;
}

/// An operation with nothing to do, which still orders what waits for it.
inline cl::Event submitNothing(const Device& device, const Sync& sync) {
  return submit(device, sync, "waiting", clEnqueueMarkerWithWaitList);
}

}  // namespace detail
}  // namespace cruller::host
