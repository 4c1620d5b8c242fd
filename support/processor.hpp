#pragma once
// The few things that the driver's own code needs from the instruction set.

#include <emmintrin.h>

#include <cstddef>

namespace cruller {

inline void pauseProcessor() { _mm_pause(); }

inline constexpr size_t kCacheLineBytes = 64;

inline constexpr size_t kStreamingStoreBytes = sizeof(__m128i);

/// Copies past the cache. `to` and `bytes` are multiples of kStreamingStoreBytes. It is fast only where stores that
/// follow one another fill whole lines.
inline void streamAligned(std::byte* to, const std::byte* from, size_t bytes) {
#pragma GCC unroll 4
  for (size_t at = 0; at < bytes; at += kStreamingStoreBytes)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
}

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
