#include "backend/compiler/compiler_thread.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <future>
#include <mutex>

#include "support/numeric.hpp"
#include "support/thread.hpp"

namespace cruller::compiler {
namespace {

// Address space only: pages are touched as deep as the program nests, which nesting_guard.cpp limits.
constexpr size_t kStackBytes = 512 * kMiB;

/// The exception travels as a value, so that the caller ends up as its only owner.
using Outcome = std::promise<std::exception_ptr>;
thread_local Outcome* currentOutcome = nullptr;

/// LLVM exits the process if this returns, and its frames cannot be unwound. So the thread is given up.
[[noreturn]] void abandonThread(void* /*unused*/, const char* reason, bool /*unused*/) {
  if (currentOutcome != nullptr) currentOutcome->set_value(std::make_exception_ptr(CompileError(reason)));
  while (true) pause();
}

}  // namespace

void runOnCompilerThread(FunctionRef<void()> work) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    llvm::install_fatal_error_handler(abandonThread);
    llvm::install_bad_alloc_error_handler(abandonThread);
  });
  const auto outcome = std::make_shared<Outcome>();
  std::future<std::exception_ptr> done = outcome->get_future();
  startThread("cruller-compile", kStackBytes, [outcome, work] {
    currentOutcome = outcome.get();
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    outcome->set_value(std::move(failure));
  });
  if (const std::exception_ptr failure = done.get()) std::rethrow_exception(failure);
}

}  // namespace cruller::compiler
