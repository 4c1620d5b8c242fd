#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

#include "support/processor.hpp"

namespace cruller {

/// The time base of every profiling counter.
inline uint64_t nowNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Polls `condition` for about `patience` and returns its last value. After the first moments it yields between
/// polls, so that spinning cannot starve the thread being waited for.
template <typename Condition>
bool spinUntil(std::chrono::nanoseconds patience, const Condition& condition) {
  if (condition()) return true;
  constexpr std::chrono::microseconds kWithoutYielding(12);
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    for (int poll = 0; poll < 8; ++poll) {
      pauseProcessor();
      if (condition()) return true;
    }
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited >= patience) return false;
    if (waited >= kWithoutYielding) std::this_thread::yield();
  }
}

/// A mutex for critical sections far shorter than a sleep and a wake-up.
class BriefMutex {
 public:
  void lock() {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (mutex_.try_lock()) return;
      pauseProcessor();
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace cruller
