#pragma once

#include <deque>
#include <optional>
#include <queue>

#include "src/core/context.hpp"

namespace cruller::core {

/// A back-end stream, and the commands that are in it.
struct Lane {
  std::unique_ptr<backend::Stream> stream;
  /// Held while a command is put into the stream.
  BriefMutex submitting;
  /// Held while commands are taken out, so that they end in order.
  BriefMutex retiring;
  uint64_t lastEndTime = 0;

  // The scheduler's lock guards the rest.
  std::deque<Ref<Event>> inFlight;
  unsigned hostFinishers = 0;  ///< Commands in flight that finish on the host.
  std::priority_queue<backend::Ticket, std::vector<backend::Ticket>, std::greater<>> watchedTickets;
  bool hasWatcher = false;
};

class Queue final : public Object<Queue, _cl_command_queue, Tag::Queue> {
 public:
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> propertyList);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] cl_command_queue_properties properties() const { return properties_; }
  [[nodiscard]] const std::vector<cl_queue_properties>& propertyList() const { return propertyList_; }
  [[nodiscard]] bool isInOrder() const { return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

 private:
  friend class Scheduler;

  const Ref<Context> context_;
  const Ref<Device> device_;
  const cl_command_queue_properties properties_;
  const std::vector<cl_queue_properties> propertyList_;
  /// One for an in-order queue. An out-of-order queue spreads independent commands over several.
  std::vector<Lane> lanes_;
  std::atomic<unsigned> nextLane_ = 0;
  /// The thread that last began one of its commands on the host.
  std::atomic<std::thread::id> runner_;

  // The scheduler's lock guards the rest.
  EventList pending_;         ///< Oldest first.
  Event* barrier_ = nullptr;  ///< The latest pending one, in an out-of-order queue.
  std::optional<Error> unreportedFailure_;
};

}  // namespace cruller::core
