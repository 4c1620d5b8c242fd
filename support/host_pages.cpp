#include "support/host_pages.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace cruller {
namespace {

constexpr size_t kPage = 4 * kKiB;
constexpr size_t kSmallAlignment = 128;

}  // namespace

void* allocateHostPages(size_t bytes) {
  if (bytes < kHugePageBytes) {
    const size_t alignment = bytes < kPage ? kSmallAlignment : kPage;
    return std::aligned_alloc(alignment, roundUp(bytes, alignment));
  }
  // Map one huge page too many, then trim both ends to get an aligned range.
  const size_t length = roundUp(bytes, kPage);
  void* mapped = mmap(nullptr, length + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePageBytes;
  std::byte* aligned = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(aligned + length, kHugePageBytes - lead);
  madvise(aligned, length, MADV_HUGEPAGE);
  return aligned;
}

void freeHostPages(void* memory, size_t bytes) {
  if (bytes < kHugePageBytes) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

}  // namespace cruller
