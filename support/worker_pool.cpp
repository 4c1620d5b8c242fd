#include "support/worker_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "support/numeric.hpp"
#include "support/process.hpp"
#include "support/thread.hpp"

namespace cruller {
namespace {

using namespace std::chrono_literals;

constexpr auto kIdleSpin = 200us;
constexpr auto kJoinSpin = 500us;
// A thread that posts a task and at once waits for it does better to run it itself, with the workers as helpers.
constexpr auto kPosterHeadStart = 1us;
// By then, going without helpers has cost as much as waking them would.
constexpr unsigned kStreakBeforeWaking = 3;

constexpr size_t kStackBytes = 16 * kMiB;

}  // namespace

WorkerPool& WorkerPool::compute() {
  static PerProcess<WorkerPool> pool;
  // At least two, so that one long command cannot hold up every other.
  return pool.get(Options{"cruller-worker", std::max(2U, usableProcessors()), true});
}

WorkerPool& WorkerPool::waiting() {
  static PerProcess<WorkerPool> pool;
  return pool.get(Options{"cruller-waiter", 1024, false});
}

void WorkerPool::post(std::function<void()> task) {
  Lock lock(mutex_);
  tasks_.push_back(std::move(task));
  ++queuedTasks_;
  offer(1, true, lock);
}

void WorkerPool::share(unsigned helpers, FunctionRef<void()> body) {
  if (helpers == 0) {
    body();
    return;
  }
  SharedWork work{body, helpers};
  CPU_SET(sched_getcpu(), &work.busyProcessors);
  Lock lock(mutex_);
  shared_.push_back(&work);
  freeSeats_ += helpers;
  std::exception_ptr failure;
  try {
    offer(helpers, false, lock);
    body();
  } catch (...) {
    failure = std::current_exception();
  }

  if (!lock.owns_lock()) lock.lock();
  freeSeats_ -= std::exchange(work.freeSeats, 0);
  std::erase(shared_, &work);
  lock.unlock();
  const auto alone = [&] { return work.helpersInside == 0; };
  if (!spinUntil(kJoinSpin, alone)) {
    lock.lock();
    helperLeft_.wait(lock, alone);
  }
  if (failure || work.failure) std::rethrow_exception(failure ? failure : work.failure);
}

void WorkerPool::shareBrief(unsigned helpers, FunctionRef<void()> body) {
  thread_local std::chrono::steady_clock::time_point lastEnd;
  thread_local unsigned streak = 0;
  const bool follows = std::chrono::steady_clock::now() - lastEnd < kIdleSpin;
  streak = follows ? std::min(streak + 1, kStreakBeforeWaking) : 0;
  share(streak == kStreakBeforeWaking ? helpers : 0, body);
  lastEnd = std::chrono::steady_clock::now();
}

bool WorkerPool::help(std::thread::id owner) {
  if (freeSeats_ == 0) return false;
  Lock lock(mutex_);
  const auto work = std::ranges::find(shared_, owner, &SharedWork::owner);
  if (work == shared_.end()) return false;
  takeSeat(**work, lock, false);
  return true;
}

/// Finds threads for `pieces` of new work, and releases the lock.
void WorkerPool::offer(unsigned pieces, bool mayShareProcessor, Lock& lock) {
  const unsigned onOffer = freeSeats_ + queuedTasks_;
  size_t wanted = std::min(pieces, onOffer - std::min(onOffer, spinning_ + waking_));
  const int here = sched_getcpu();
  std::vector<Worker*> called;
  for (; wanted > 0; --wanted) {
    auto sleeper =
        std::find_if(sleepers_.rbegin(), sleepers_.rend(), [&](const Worker* worker) { return worker->home != here; });
    if (sleeper == sleepers_.rend() && startWorker()) continue;
    if (sleeper == sleepers_.rend() && mayShareProcessor) sleeper = sleepers_.rbegin();
    if (sleeper == sleepers_.rend()) break;
    called.push_back(*sleeper);
    sleepers_.erase(std::next(sleeper).base());
    called.back()->isCalled = true;
    ++waking_;
  }
  lock.unlock();
  for (Worker* worker : called) worker->call.notify_one();
}

bool WorkerPool::startWorker() {
  if (workers_.size() == options_.maxThreads) return false;
  const int previous = workers_.empty() ? sched_getcpu() : workers_.back().home;
  Worker& worker = workers_.emplace_back();
  if (options_.spreadsOverProcessors) worker.home = processorAfter(previous);
  try {
    startThread(options_.name, kStackBytes, [this, &worker] { serve(worker); });
  } catch (const std::system_error&) {
    workers_.pop_back();
    if (workers_.empty()) throw;
    return false;  // The threads that exist will get to it.
  }
  worker.isCalled = true;
  ++waking_;
  return true;
}

/// Left to itself, Linux often wakes a thread on its waker's processor, and takes milliseconds to move it.
void WorkerPool::sleep(Worker& worker, Lock& lock) {
  lock.unlock();
  {
    const ProcessorPin pin(worker.home);
    lock.lock();
    if (!worker.isCalled && freeSeats_ + queuedTasks_ == 0) {
      sleepers_.push_back(&worker);
      worker.call.wait(lock, [&] { return worker.isCalled; });
    }
    lock.unlock();
  }
  lock.lock();
  if (std::exchange(worker.isCalled, false)) --waking_;
}

/// A worker that finds another thread of this work on its processor moves. The application's own threads never do.
void WorkerPool::takeSeat(SharedWork& work, Lock& lock, bool mayMove) {
  --freeSeats_;
  if (--work.freeSeats == 0) std::erase(shared_, &work);
  ++work.helpersInside;
  const int here = sched_getcpu();
  int processor = here;
  for (unsigned tried = 0; mayMove && tried < usableProcessors() && CPU_ISSET(processor, &work.busyProcessors);
       ++tried) {
    processor = processorAfter(processor);
  }
  CPU_SET(processor, &work.busyProcessors);
  lock.unlock();
  if (processor != here) const ProcessorPin visit(processor);
  std::exception_ptr failure;
  try {
    work.body();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure) work.failure = failure;
  // The body has run dry, so nobody else need join.
  freeSeats_ -= std::exchange(work.freeSeats, 0);
  std::erase(shared_, &work);
  if (--work.helpersInside == 0) helperLeft_.notify_all();
}

void WorkerPool::serve(Worker& worker) {
  Lock lock(mutex_);
  sleep(worker, lock);
  bool wasUseful = false;
  while (true) {
    if (!shared_.empty()) {
      takeSeat(*shared_.front(), lock, true);
      wasUseful = true;
    } else if (!tasks_.empty()) {
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --queuedTasks_;
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
      wasUseful = true;
    } else if (wasUseful && spinning_ + 1 < usableProcessors()) {
      ++spinning_;
      lock.unlock();
      wasUseful = spinUntil(kIdleSpin, [&] { return freeSeats_ + queuedTasks_ > 0; });
      if (wasUseful) spinUntil(kPosterHeadStart, [&] { return freeSeats_ > 0; });
      lock.lock();
      --spinning_;
    } else {
      sleep(worker, lock);
      wasUseful = false;
    }
  }
}

}  // namespace cruller
