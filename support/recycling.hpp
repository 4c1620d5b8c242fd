#pragma once
// Memory for the few small objects that every command has. Hundreds of commands may be in flight, and malloc's quick
// path keeps only seven blocks of a size.

#include <cstddef>
#include <vector>

namespace cruller {

/// As operator new and delete. A thread keeps a bounded amount of what it frees, for its own later use.
void* allocateRecycled(size_t bytes);
void freeRecycled(void* block, size_t bytes) noexcept;

template <typename T>
struct Recycling {
  using value_type = T;

  Recycling() = default;
  template <typename Other>
  Recycling(Recycling<Other> /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocateRecycled(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { freeRecycled(block, count * sizeof(T)); }
  bool operator==(const Recycling&) const = default;
};

template <typename T>
using RecycledVector = std::vector<T, Recycling<T>>;

}  // namespace cruller
