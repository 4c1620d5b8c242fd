#pragma once

#include "src/core/device.hpp"

namespace cruller::core {

/// A context's shared virtual memory. Thread-safe.
class SharedMemory {
 public:
  /// The device must be one that every other device of the context can share with. Null when there is no memory.
  void* allocate(Device& device, size_t bytes);
  /// Does nothing for a pointer that `allocate` did not return.
  void free(void* pointer);
  /// The allocation that holds this address, or null.
  BlockPool::Lease find(const void* pointer);
  /// In the order of their addresses.
  std::vector<BlockPool::Lease> allocations();

 private:
  std::mutex mutex_;
  std::map<const std::byte*, BlockPool::Lease, std::less<>> blocks_;
};

cl_device_svm_capabilities sharedMemoryCapabilities(const Device& device);

}  // namespace cruller::core
