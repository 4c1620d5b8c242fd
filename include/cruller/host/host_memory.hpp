#pragma once
// The host's side of a transfer, and the rule that keeps it alive under one that does not block.

#include <cstddef>
#include <ranges>
#include <span>

#include "cruller/host/operation.hpp"

namespace cruller::host {

/// A vector, array, span or string whose elements can be copied as bytes.
template <typename Range>
concept PlainRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                     std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// Promises that the range outlives the non-blocking transfer that gets it, which then uses it in place.
template <PlainRange Range>
  requires std::ranges::borrowed_range<Range>
auto borrow(Range&& range) {
  using Element = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
  return std::make_shared<std::span<Element>>(std::ranges::data(range), std::ranges::size(range));
}

/// Made from a range, or from a `shared_ptr` to one, which a non-blocking transfer holds until it completes.
template <typename Byte>
class HostMemory {
  using Pointer = std::conditional_t<std::is_const_v<Byte>, const void*, void*>;

 public:
  template <PlainRange Range>
    requires std::is_convertible_v<decltype(std::ranges::data(std::declval<Range&>())), Pointer>
  HostMemory(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): this class is no range.
      : bytes_(static_cast<Byte*>(static_cast<Pointer>(std::ranges::data(range))),
               std::ranges::size(range) * sizeof(std::ranges::range_value_t<Range>)) {}

  template <PlainRange Range>
  HostMemory(const std::shared_ptr<Range>& shared) : owner_(shared) {
    detail::require(shared != nullptr, CL_INVALID_HOST_PTR, "the host memory is a null pointer");
    bytes_ = HostMemory(*shared).bytes_;
  }

  HostMemory(std::span<Byte> bytes, std::shared_ptr<const void> owner) : bytes_(bytes), owner_(std::move(owner)) {}

  [[nodiscard]] Byte* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }
  [[nodiscard]] HostMemory part(size_t offset, size_t bytes) const { return {bytes_.subspan(offset, bytes), owner_}; }

  /// Memory that lasts as long as the transfer. A source with no owner is copied; a target with none is refused.
  [[nodiscard]] HostMemory lastingFor(const Sync& sync) const {
    if (sync.blocks || owner_) return *this;
    if constexpr (std::is_const_v<Byte>) {
      return std::make_shared<std::vector<std::byte>>(bytes_.begin(), bytes_.end());
    } else {
      detail::fail(CL_INVALID_HOST_PTR, "a non-blocking read could outlive its target: pass a std::shared_ptr to it, ",
                   "or borrow(target) if it lives until the event completes");
    }
  }

 private:
  std::span<Byte> bytes_;
  std::shared_ptr<const void> owner_;
};

using HostSource = HostMemory<const std::byte>;
using HostTarget = HostMemory<std::byte>;

}  // namespace cruller::host
