#pragma once
// The few things that the driver's own code needs from the instruction set.

#include <xmmintrin.h>

namespace cruller {

inline void pauseProcessor() { _mm_pause(); }

/// Makes streaming stores visible to other threads.
inline void drainStreamingStores() { _mm_sfence(); }

/// Selects round-to-nearest, subnormals and no traps for a scope, whatever the application has set on this thread.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if ((saved_ & ~kStatusFlags) != kDefault) _mm_setcsr(kDefault);
  }
  ~DefaultFloatMode() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  static constexpr unsigned kDefault = 0x1f80;
  static constexpr unsigned kStatusFlags = 0x3f;
  unsigned saved_ = _mm_getcsr();
};

}  // namespace cruller
