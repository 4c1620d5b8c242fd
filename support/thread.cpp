#include "support/thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <memory>
#include <system_error>

namespace cruller {
namespace {

struct Start {
  const char* name;
  std::function<void()> body;
};

void* threadMain(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  // The creating thread may be pinned to one core.
  if (cpu_set_t allowed; sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) {
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
  start->body();
  return nullptr;
}

}  // namespace

void startThread(const char* name, size_t stackBytes, std::function<void()> body) {
  auto start = std::make_unique<Start>(Start{name, std::move(body)});
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, fault);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, threadMain, start.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  std::ignore = start.release();
}

int processorAfter(int processor) {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) return -1;
  do {
    processor = (processor + 1) % CPU_SETSIZE;
  } while (!CPU_ISSET(processor, &allowed));
  return processor;
}

ProcessorPin::ProcessorPin(int processor) {
  if (processor < 0 || sched_getaffinity(0, sizeof allowed_, &allowed_) != 0 || !CPU_ISSET(processor, &allowed_))
    return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(processor, &only);
  isPinned_ = sched_setaffinity(0, sizeof only, &only) == 0;
}

ProcessorPin::~ProcessorPin() {
  if (isPinned_) sched_setaffinity(0, sizeof allowed_, &allowed_);
}

}  // namespace cruller
