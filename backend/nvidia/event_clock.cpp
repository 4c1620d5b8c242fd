#include "backend/nvidia/event_clock.hpp"

#include "support/waiting.hpp"

namespace cruller::backend::nvidia {
namespace {

// The two clocks drift apart by some microseconds a second, which would soon hide the latency of a launch.
constexpr uint64_t kAnchorLifetime = 20'000'000;

uint64_t nanosecondsBetween(cuda::Event earlier, cuda::Event later) {
  const DefaultFloatMode floatMode;
  float milliseconds = 0;
  check(driver().millisecondsBetween(&milliseconds, earlier, later), "reading a timer");
  return static_cast<uint64_t>(std::max(0.0, milliseconds * 1e6));
}

}  // namespace

class EventClock::EventTimer final : public Timer {
 public:
  EventTimer(EventClock& clock, cuda::Context context, cuda::Stream stream)
      : context_(context),
        stream_(stream),
        anchor_(clock.recentAnchor()),
        start_(clock.takeEvent()),
        end_(clock.takeEvent()) {
    check(driver().recordEvent(start_.get(), stream), "starting a timer");
  }

  void stop() override {
    const CurrentContext current(context_);
    check(driver().recordEvent(end_.get(), stream_), "stopping a timer");
  }

  Interval read() override {
    const CurrentContext current(context_);
    // A kernel reports its end a moment before the event after it is reached.
    check(driver().waitForEvent(end_.get()), "reading a timer");
    const uint64_t start = anchor_->hostTime + nanosecondsBetween(anchor_->event.get(), start_.get());
    return {start, start + nanosecondsBetween(start_.get(), end_.get())};
  }

 private:
  cuda::Context context_;
  cuda::Stream stream_;
  std::shared_ptr<const Anchor> anchor_;
  PooledEvent start_;
  PooledEvent end_;
};

std::unique_ptr<Timer> EventClock::start(cuda::Context context, cuda::Stream stream) {
  return std::make_unique<EventTimer>(*this, context, stream);
}

void EventClock::Recycle::operator()(cuda::Event event) const {
  const std::scoped_lock lock(clock->poolMutex_);
  clock->idleEvents_.push_back(event);
}

EventClock::PooledEvent EventClock::takeEvent() {
  const std::scoped_lock lock(poolMutex_);
  cuda::Event event = nullptr;
  if (idleEvents_.empty()) {
    check(driver().createEvent(&event, 0), "creating a timer");
  } else {
    event = idleEvents_.back();
    idleEvents_.pop_back();
  }
  return {event, Recycle{this}};
}

std::shared_ptr<const EventClock::Anchor> EventClock::recentAnchor() {
  const std::scoped_lock lock(anchorMutex_);
  if (anchor_ && nowNanoseconds() - anchor_->hostTime < kAnchorLifetime) return anchor_;
  if (anchorStream_ == nullptr)
    check(driver().createStream(&anchorStream_, cuda::kStreamNonBlocking), "creating a stream");
  PooledEvent event = takeEvent();
  check(driver().recordEvent(event.get(), anchorStream_), "reading its clock");
  check(driver().waitForEvent(event.get()), "reading its clock");
  anchor_ = std::make_shared<const Anchor>(Anchor{std::move(event), nowNanoseconds()});
  return anchor_;
}

}  // namespace cruller::backend::nvidia
