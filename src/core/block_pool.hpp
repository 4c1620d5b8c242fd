#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "backend/device.hpp"
#include "support/waiting.hpp"

namespace cruller::core {

/// Recycles memory that is slow to allocate or to touch for the first time. Thread-safe.
class BlockPool {
 public:
  struct Block {
    backend::Address address = 0;  ///< As kernels see it. Zero when an allocation has failed.
    std::byte* host = nullptr;     ///< For pinned memory.
    size_t bytes = 0;
  };
  /// Returns its block to the pool when the last copy goes.
  using Lease = std::shared_ptr<const Block>;

  /// Keeps at most `maxIdleBytes` of blocks that nobody uses; those idle longest go first.
  BlockPool(uint64_t maxIdleBytes, std::function<Block(size_t)> allocate, std::function<void(const Block&)> free)
      : maxIdleBytes_(maxIdleBytes), allocate_(std::move(allocate)), free_(std::move(free)) {}

  /// An idle block of about this size, or null.
  Lease reuse(size_t bytes);
  /// An idle block or a new one. Null if there is no memory, even after the idle blocks have been freed.
  Lease take(size_t bytes);
  void freeIdle(uint64_t keepBytes = 0);

 private:
  Lease lend(const Block& block);
  void giveBack(const Block& block);

  const uint64_t maxIdleBytes_;
  const std::function<Block(size_t)> allocate_;
  const std::function<void(const Block&)> free_;
  BriefMutex mutex_;
  std::list<Block> idle_;  ///< Oldest first.
  std::multimap<size_t, std::list<Block>::iterator> idleBySize_;
  uint64_t idleBytes_ = 0;
};

}  // namespace cruller::core
