#pragma once

#include <mutex>
#include <vector>

#include "backend/nvidia/cuda_driver.hpp"
#include "backend/stream.hpp"

namespace cruller::backend::nvidia {

/// Times work with CUDA events, which it recycles, and places it on the host's clock. Call it with the context current.
class EventClock {
 public:
  /// Records the start. `Timer::stop` records the end.
  std::unique_ptr<Timer> start(cuda::Context context, cuda::Stream stream);

 private:
  class EventTimer;
  struct Recycle {
    EventClock* clock;
    void operator()(cuda::Event event) const;
  };
  using PooledEvent = std::unique_ptr<cuda::EventHandle, Recycle>;
  /// An event whose host time is known.
  struct Anchor {
    PooledEvent event;
    uint64_t hostTime;
  };

  PooledEvent takeEvent();
  std::shared_ptr<const Anchor> recentAnchor();

  std::mutex poolMutex_;
  std::vector<cuda::Event> idleEvents_;
  std::mutex anchorMutex_;
  cuda::Stream anchorStream_ = nullptr;
  std::shared_ptr<const Anchor> anchor_;
};

}  // namespace cruller::backend::nvidia
