#pragma once

#include <forward_list>
#include <mutex>

#include "backend/compiler/module.hpp"
#include "support/function_ref.hpp"

namespace cruller::compiler {

/// A kernel's machine code: from its module's store, else from the disk cache, else from `generate`, which runs on a
/// compiler thread. `variant` must hold everything besides the module and the kernel that the code depends on.
std::string machineCodeFor(const Module& module, const KernelInfo& kernel, std::string_view variant,
                           FunctionRef<std::string()> generate);

/// Hears of each time that machineCodeFor has had to go to the disk cache or to `generate`, and when it started.
using MachineCodeObserver = void (*)(const KernelInfo& kernel, uint64_t start, bool wasCached);
/// Call it before there are other threads.
void observeMachineCode(MachineCodeObserver observer);

/// The loaded forms of one kernel. Each is made once, and never moves.
template <typename Key, typename Loaded>
class Variants {
 public:
  /// `matches(key)` recognises the wanted variant; `make()` returns its key and a unique_ptr to it.
  template <typename Matches, typename Make>
  Loaded& findOrMake(const Matches& matches, const Make& make) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, loaded] : variants_) {
      if (matches(key)) return *loaded;
    }
    return *variants_.emplace_front(make()).second;
  }

 private:
  std::mutex mutex_;
  std::forward_list<std::pair<Key, std::unique_ptr<Loaded>>> variants_;
};

}  // namespace cruller::compiler
