#include "src/api/enqueue.hpp"
#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

std::unique_ptr<Operation> buildMarker(Queue& queue) { return makeMarker(queue.device()); }

cl_int currentStatus(Event& event) {
  event.context().scheduler().refresh(event);
  return event.status();
}

std::vector<Event*> getEvents(cl_uint count, const cl_event* list) {
  require(count > 0 && list != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  return getAll(std::span(list, count));
}

}  // namespace

cl_event clCreateUserEvent(cl_context context, cl_int* errorCode) {
  return create(context, errorCode, [&] { return std::make_shared<Event>(get(context))->retain(); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return run(handle, [&] {
    Event& event = get(handle);
    require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT, "it is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative, not {}", status);
    require(event.context().scheduler().endUserEvent(event, status), CL_INVALID_OPERATION,
            "its status has already been set");
  });
}

cl_int clRetainEvent(cl_event event) { return retain(event); }
cl_int clReleaseEvent(cl_event event) { return release(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* list) {
  // A callback may release the events while this thread waits.
  std::vector<Ref<Event>> events;
  return run(count > 0 && list != nullptr ? list[0] : nullptr, [&] {
    for (Event* event : getEvents(count, list))
      events.push_back(inContext(*event, get(list[0]).context(), "event").ref());
    // The last is usually the latest, and waiting for it settles the others at once.
    std::for_each(events.rbegin(), events.rend(),
                  [](const Ref<Event>& event) { event->context().scheduler().wait(*event); });
    for (const Ref<Event>& event : events) {
      require(event->status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              "an event has failed with {}", errorName(event->status()));
    }
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* userData) {
  return run(handle, [&] {
    Event& event = get(handle);
    notNull(notify, "the callback");
    require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
            "{} is not a status to call back on", status);
    event.context().scheduler().addCallback(event,
                                            {status, [=](cl_int reached) { notify(handle, reached, userData); }});
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    Event& event = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_EVENT_COMMAND_QUEUE: return info.value<cl_command_queue>(event.queue());
      case CL_EVENT_CONTEXT: return info.value<cl_context>(&event.context());
      case CL_EVENT_COMMAND_TYPE: return info.value<cl_command_type>(event.type());
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return info.value<cl_int>(currentStatus(event));
      case CL_EVENT_REFERENCE_COUNT: return info.value<cl_uint>(event.applicationCount());
      default: Info::unknown(query);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    Event& event = get(handle);
    require(event.isProfiled(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event's queue was made without CL_QUEUE_PROFILING_ENABLE");
    require(currentStatus(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_PROFILING_COMMAND_QUEUED: return info.value<cl_ulong>(event.times().queued);
      case CL_PROFILING_COMMAND_SUBMIT: return info.value<cl_ulong>(event.times().submitted);
      case CL_PROFILING_COMMAND_START: return info.value<cl_ulong>(event.times().started);
      case CL_PROFILING_COMMAND_END:
      case CL_PROFILING_COMMAND_COMPLETE: return info.value<cl_ulong>(event.times().ended);
      default: Info::unknown(query);
    }
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return enqueue({queue, CL_COMMAND_MARKER, waitCount, waitList, event}, &buildMarker);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  return enqueue({queue, CL_COMMAND_BARRIER, waitCount, waitList, event}, &buildMarker);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return enqueue({queue, CL_COMMAND_MARKER, 0, nullptr, event}, [&](Queue& target) {
    notNull(event, "the place for the event");
    return buildMarker(target);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return enqueue({queue, CL_COMMAND_BARRIER, 0, nullptr, nullptr}, &buildMarker);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* list) {
  return run(queue, [&] {
    get(queue);
    getEvents(count, list);
    submit({queue, CL_COMMAND_BARRIER, count, list, nullptr}, &buildMarker);
  });
}
