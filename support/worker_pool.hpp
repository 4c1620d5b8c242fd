#pragma once

#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <vector>

#include "support/function_ref.hpp"
#include "support/waiting.hpp"

namespace cruller {

/// Threads that start on demand, spin briefly after each piece of work, and then sleep. A pool is never destroyed.
class WorkerPool {
 public:
  struct Options {
    const char* name;
    unsigned maxThreads;
    bool spreadsOverProcessors;
  };
  explicit WorkerPool(const Options& options) : options_(options) {}

  /// One thread per processor, for work that computes.
  static WorkerPool& compute();
  /// As many threads as there are tasks, for work that mostly waits.
  static WorkerPool& waiting();

  /// Runs `task` on a worker. It must not throw.
  void post(std::function<void()> task);

  /// Runs `body` on this thread and on up to `helpers` others that come free while it does. Each call of `body`
  /// takes pieces of the work until none is left. Returns when all have returned, and rethrows what one threw.
  void share(unsigned helpers, FunctionRef<void()> body);

  /// As `share`, for work so brief that waking a thread costs more than it gains. It gets helpers only while this
  /// thread brings such work often enough to keep them awake.
  void shareBrief(unsigned helpers, FunctionRef<void()> body);

  /// Lets a waiting thread take a free seat in work that `owner` shares. Returns whether it did.
  bool help(std::thread::id owner);

 private:
  struct SharedWork {
    FunctionRef<void()> body;
    unsigned freeSeats;
    std::thread::id owner = std::this_thread::get_id();
    std::atomic<unsigned> helpersInside = 0;
    std::exception_ptr failure = nullptr;
    cpu_set_t busyProcessors{};
  };
  struct Worker {
    int home = -1;  ///< The processor that it sleeps on, and so wakes on.
    bool isCalled = false;
    std::condition_variable_any call;
  };
  using Lock = std::unique_lock<BriefMutex>;

  void offer(unsigned pieces, bool mayShareProcessor, Lock& lock);
  bool startWorker();
  void sleep(Worker& worker, Lock& lock);
  void takeSeat(SharedWork& work, Lock& lock, bool mayMove);
  [[noreturn]] void serve(Worker& worker);

  const Options options_;
  BriefMutex mutex_;
  std::condition_variable_any helperLeft_;
  std::deque<std::function<void()>> tasks_;
  std::vector<SharedWork*> shared_;  ///< Those with free seats.
  std::atomic<unsigned> freeSeats_ = 0;
  std::atomic<unsigned> queuedTasks_ = 0;
  std::deque<Worker> workers_;
  std::vector<Worker*> sleepers_;
  unsigned spinning_ = 0;
  unsigned waking_ = 0;
};

}  // namespace cruller
