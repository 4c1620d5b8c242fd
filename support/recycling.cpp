#include "support/recycling.hpp"

#include <array>
#include <utility>

#include "support/numeric.hpp"

namespace cruller {
namespace {

constexpr size_t kStep = 64;
constexpr size_t kSizes = 16;
// A kept block would hide a use after free from the sanitizer.
constexpr size_t kKeptBytes = __has_feature(address_sanitizer) ? 0 : 512 * kKiB;

/// It has no destructor, since objects may still be freed while a thread's other variables are destroyed.
struct Shelves {
  std::array<void*, kSizes> first;  ///< Each free block starts with the address of the next.
  size_t room;
  bool isOpened;
};
constinit thread_local Shelves shelves{};

struct Closer {
  ~Closer() {
    shelves.room = 0;
    for (void*& first : shelves.first) {
      while (first != nullptr) operator delete(std::exchange(first, *static_cast<void**>(first)));
    }
  }
};

}  // namespace

void* allocateRecycled(size_t bytes) {
  const size_t size = (bytes - 1) / kStep;
  if (size >= kSizes) return operator new(bytes);
  Shelves& own = shelves;
  // Only a thread that allocates has any use for what it frees.
  if (!std::exchange(own.isOpened, true)) {
    thread_local const Closer closer;
    own.room = kKeptBytes;
  }
  void*& first = own.first[size];
  if (first == nullptr) return operator new((size + 1) * kStep);
  own.room += (size + 1) * kStep;
  return std::exchange(first, *static_cast<void**>(first));
}

void freeRecycled(void* block, size_t bytes) noexcept {
  const size_t size = (bytes - 1) / kStep;
  Shelves& own = shelves;
  if (size >= kSizes || own.room < (size + 1) * kStep) {
    operator delete(block);
    return;
  }
  own.room -= (size + 1) * kStep;
  *static_cast<void**>(block) = std::exchange(own.first[size], block);
}

}  // namespace cruller
