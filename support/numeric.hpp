#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cruller {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;
inline constexpr uint64_t kGiB = 1024 * kMiB;

using Size3 = std::array<size_t, 3>;

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) { return divideUp(value, multiple) * multiple; }

/// A size computed from the application's numbers. It sticks at the largest value instead of wrapping, so a sum or
/// product that overflowed fails every bounds check.
class Saturating {
 public:
  constexpr Saturating(uint64_t value) : value_(value) {}
  [[nodiscard]] constexpr uint64_t value() const { return value_; }
  [[nodiscard]] constexpr bool overflowed() const { return value_ == UINT64_MAX; }

  friend constexpr Saturating operator+(Saturating a, Saturating b) {
    return __builtin_add_overflow(a.value_, b.value_, &a.value_) ? UINT64_MAX : a.value_;
  }
  friend constexpr Saturating operator*(Saturating a, Saturating b) {
    return __builtin_mul_overflow(a.value_, b.value_, &a.value_) ? UINT64_MAX : a.value_;
  }
  friend constexpr auto operator<=>(Saturating, Saturating) = default;

 private:
  uint64_t value_;
};

constexpr uint64_t volume(const Size3& size) { return (Saturating(size[0]) * size[1] * size[2]).value(); }

}  // namespace cruller
