#pragma once

#include <type_traits>
#include <utility>

namespace cruller {

template <typename Signature>
class FunctionRef;

/// A callable passed down the stack without allocating. It does not own its target.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
    requires(!std::is_same_v<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : target_(&callable), call_([](const void* target, Args... arguments) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(arguments)...);
        }) {}

  Result operator()(Args... arguments) const { return call_(target_, std::forward<Args>(arguments)...); }

 private:
  const void* target_;
  Result (*call_)(const void*, Args...);
};

}  // namespace cruller
