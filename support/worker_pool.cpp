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

constexpr size_t kStackBytes = 16 * kMiB;

}  // namespace

WorkerPool& WorkerPool::compute() {
  static PerProcess<WorkerPool> pool;
  // At least two, so that one long command cannot hold up every other.
  return pool.get(Options{"cruller-worker", std::max(2U, usableProcessors()), kStackBytes});
}

WorkerPool& WorkerPool::waiting() {
  static PerProcess<WorkerPool> pool;
  return pool.get(Options{"cruller-waiter", 1024, kStackBytes});
}

void WorkerPool::post(std::function<void()> task) {
  Lock lock(mutex_);
  tasks_.push_back(std::move(task));
  ++queuedTasks_;
  offer(1, lock);
}

void WorkerPool::share(unsigned helpers, FunctionRef<void()> body) {
  if (helpers == 0) {
    body();
    return;
  }
  SharedWork work{body, helpers};
  Lock lock(mutex_);
  shared_.push_back(&work);
  freeSeats_ += helpers;
  std::exception_ptr failure;
  try {
    offer(helpers, lock);
    body();
  } catch (...) {
    failure = std::current_exception();
  }

  if (!lock.owns_lock()) lock.lock();
  freeSeats_ -= work.freeSeats;
  std::erase(shared_, &work);
  lock.unlock();
  const auto alone = [&] { return work.helpersInside == 0; };
  if (!spinUntil(kJoinSpin, alone)) {
    lock.lock();
    helperLeft_.wait(lock, alone);
  }
  if (failure || work.failure) std::rethrow_exception(failure ? failure : work.failure);
}

bool WorkerPool::help(std::thread::id owner) {
  if (freeSeats_ == 0) return false;
  Lock lock(mutex_);
  const auto work = std::ranges::find(shared_, owner, &SharedWork::owner);
  if (work == shared_.end()) return false;
  takeSeat(**work, lock);
  return true;
}

/// Finds threads for `pieces` of new work, and releases the lock.
void WorkerPool::offer(unsigned pieces, Lock& lock) {
  const unsigned onOffer = freeSeats_ + queuedTasks_;
  const unsigned wanted = std::min(pieces, onOffer - std::min(onOffer, spinning_ + waking_ + starting_));
  const unsigned toWake = std::min(wanted, sleeping_);
  const bool wakeAll = toWake == sleeping_;
  sleeping_ -= toWake;
  waking_ += toWake;
  for (unsigned found = toWake; found < wanted && threads_ < options_.maxThreads; ++found) {
    try {
      startThread(options_.name, options_.stackBytes, [this] { serve(); });
    } catch (const std::system_error&) {
      if (threads_ == 0) throw;
      break;  // The threads that exist will get to it.
    }
    ++threads_;
    ++starting_;
  }
  lock.unlock();
  if (toWake > 1 && wakeAll) {
    workArrived_.notify_all();
  } else {
    for (unsigned woken = 0; woken < toWake; ++woken) workArrived_.notify_one();
  }
}

void WorkerPool::takeSeat(SharedWork& work, Lock& lock) {
  --freeSeats_;
  if (--work.freeSeats == 0) std::erase(shared_, &work);
  ++work.helpersInside;
  lock.unlock();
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

void WorkerPool::serve() {
  Lock lock(mutex_);
  --starting_;
  bool wasUseful = false;
  while (true) {
    if (!shared_.empty()) {
      takeSeat(*shared_.front(), lock);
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
      ++sleeping_;
      workArrived_.wait(lock, [&] { return waking_ > 0; });
      --waking_;
      wasUseful = false;
    }
  }
}

}  // namespace cruller
