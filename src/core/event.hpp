#pragma once

#include <list>

#include "src/core/operation.hpp"

namespace cruller::core {

class Context;
class Queue;
struct Lane;
class Event;

using EventList = std::list<Ref<Event>, Recycling<Ref<Event>>>;

/// A command, or a user event. The context's Scheduler moves it along.
class Event final : public Object<Event, _cl_event, Tag::Event> {
 public:
  struct Times {
    uint64_t queued = 0;
    uint64_t submitted = 0;
    uint64_t started = 0;
    uint64_t ended = 0;
  };
  struct Callback {
    cl_int status;
    std::function<void(cl_int)> call;
  };

  /// A user event.
  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type, std::unique_ptr<Operation> operation);
  ~Event();

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] Queue* queue() const { return queue_.get(); }
  [[nodiscard]] cl_command_type type() const { return type_; }
  /// The last status that the driver has noticed. Scheduler::refresh looks at the device.
  [[nodiscard]] cl_int status() const { return status_.load(std::memory_order_acquire); }
  [[nodiscard]] bool hasEnded() const { return status() <= CL_COMPLETE; }
  [[nodiscard]] bool isProfiled() const { return isProfiled_; }
  /// Valid once the event is complete.
  [[nodiscard]] const Times& times() const { return times_; }

 private:
  friend class Scheduler;

  [[nodiscard]] bool isTimed() const { return isProfiled_ || note_ != nullptr; }

  Context& context_;
  const Ref<Context> userContext_;  ///< A command holds its context through its queue.
  const Ref<Queue> queue_;
  const cl_command_type type_;
  const Operation::Placement placement_ = Operation::Placement::Caller;
  const bool isProfiled_ = false;
  const TraceNote note_;
  std::atomic<cl_int> status_;
  Times times_;

  // These belong to the thread that runs the command.
  std::unique_ptr<Operation> operation_;
  std::unique_ptr<backend::Timer> timer_;
  std::vector<Ref<Event>> leaders_;  ///< Submitted commands that its stream has to follow.

  /// Set while any thread may run it. The one that clears it does.
  std::atomic<bool> isOffered_ = false;
  /// Set once it is in a stream, after its ticket.
  std::atomic<Lane*> lane_ = nullptr;
  backend::Ticket ticket_ = 0;

  // The scheduler's lock guards the rest.
  uint64_t sequence_ = 0;
  unsigned blockers_ = 0;
  bool awaitsEarlier_ = false;
  bool inheritsFailure_ = false;
  bool isObserved_ = false;  ///< The application can see when exactly it ends.
  bool isWatched_ = false;   ///< Its end must be noticed even if nobody waits for it.
  bool hasSleepers_ = false;
  std::vector<Ref<Event>> dependants_;
  std::vector<Callback> callbacks_;
  EventList::iterator pendingEntry_;
};

}  // namespace cruller::core
