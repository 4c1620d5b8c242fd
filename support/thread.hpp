#pragma once

#include <sched.h>

#include <cstddef>
#include <functional>

namespace cruller {

/// Starts a detached thread with the default floating-point mode, the process's affinity mask and no asynchronous
/// signals, so that the application's handlers run only on its own threads. Throws std::system_error.
void startThread(const char* name, size_t stackBytes, std::function<void()> body);

/// The next processor in the process's affinity mask, wrapping around.
int processorAfter(int processor);

/// Keeps this thread on one processor for a scope. A negative number means any.
class ProcessorPin {
 public:
  explicit ProcessorPin(int processor);
  ~ProcessorPin();
  ProcessorPin(const ProcessorPin&) = delete;
  ProcessorPin& operator=(const ProcessorPin&) = delete;

 private:
  cpu_set_t allowed_{};
  bool isPinned_ = false;
};

}  // namespace cruller
