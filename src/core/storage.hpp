#pragma once

#include "src/core/context.hpp"

namespace cruller::core {

/// The bytes behind a buffer, its sub-buffers and the images made from them. It has a replica in each memory of the
/// context that has used it, and knows byte by byte which replicas are current. Thread-safe.
class Storage {
 public:
  /// `hostPointer` is memory that the application lends, or null. The replica at `home` is allocated at once.
  Storage(Context& context, size_t bytes, void* hostPointer);

  /// Where the first contents go.
  [[nodiscard]] Device& home() const;

  /// Allocates the device's replica if need be.
  backend::Address addressOn(Device& device);

  /// The host memory that mappings must point into, if any: what the application lent, or what `pinHostCopy` made.
  [[nodiscard]] std::byte* hostCopy() const { return hostCopy_; }
  void pinHostCopy();

  // These matter only in a context with separate memories.
  [[nodiscard]] bool isCurrent(Device& device, uint64_t begin, uint64_t end);
  /// Brings the device's replica up to date. If it is to be written, the others become stale.
  void acquire(Device& device, uint64_t begin, uint64_t end, bool writes);

 private:
  /// A bit for each memory. None is set for bytes that have never been written.
  using Holders = uint64_t;

  struct Replica {
    BlockPool::Lease block;
    std::atomic<backend::Address> address = 0;
  };

  std::map<uint64_t, Holders>::iterator splitAt(uint64_t offset);
  void copyBetween(Device& destination, Device& source, uint64_t begin, uint64_t end);

  Context& context_;
  const size_t bytes_;
  std::byte* hostCopy_;
  BlockPool::Lease pinnedCopy_;
  std::vector<Replica> replicas_;
  std::mutex mutex_;
  std::map<uint64_t, Holders> holders_;  ///< Each entry holds from its offset up to the next one's.
};

}  // namespace cruller::core
