#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace cruller {

/// How many times `fork` lies between the process that loaded the driver and this one.
extern uint32_t forkGeneration;

/// State that holds locks or threads. A forked child has neither the threads nor usable locks, so it abandons the
/// parent's instance and makes its own. Instances are never destroyed: other threads may use them during `exit`.
template <typename T>
class PerProcess {
 public:
  template <typename... Args>
  T& get(const Args&... arguments) {
    Instance* seen = instance_.load(std::memory_order_acquire);
    if (seen != nullptr && seen->generation == forkGeneration) return seen->value;
    auto fresh = std::make_unique<Instance>(arguments...);
    return instance_.compare_exchange_strong(seen, fresh.get()) ? fresh.release()->value : seen->value;
  }

 private:
  struct Instance {
    template <typename... Args>
    explicit Instance(const Args&... arguments) : value(arguments...) {}
    uint32_t generation = forkGeneration;
    T value;
  };
  std::atomic<Instance*> instance_ = nullptr;
};

/// The linker's hash of the binary that holds this code, in hexadecimal.
const std::string& buildId();

/// How many threads can run at once, given the affinity mask, the cgroup quota and CRULLER_THREADS.
unsigned usableProcessors();

/// The physical memory that this process may use, given its cgroup limit.
uint64_t usableMemoryBytes();

}  // namespace cruller
