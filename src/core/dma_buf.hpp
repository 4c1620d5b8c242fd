#pragma once

#include <cstddef>
#include <cstdint>

#include "support/file.hpp"

namespace cruller::core {

/// A Linux dma-buf, mapped into this process.
class DmaBuf {
 public:
  /// Throws unless the descriptor is of a dma-buf.
  static uint64_t sizeOf(int descriptor);

  /// Maps the first `bytes`, for writing too if the descriptor allows it. The descriptor stays the caller's.
  DmaBuf(int descriptor, size_t bytes);
  ~DmaBuf();
  DmaBuf(const DmaBuf&) = delete;
  DmaBuf& operator=(const DmaBuf&) = delete;

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] bool isWritable() const { return isWritable_; }

  /// Waits for the devices that have put fences on it, and makes what they wrote visible to the processor.
  void beginAccess() const;
  /// Makes what the processor wrote visible to other devices.
  void endAccess() const;

 private:
  void synchronize(uint64_t phase) const;

  const File file_;
  const size_t bytes_;
  const bool isWritable_;
  void* data_ = nullptr;
};

}  // namespace cruller::core
