#include "src/core/shared_memory.hpp"

namespace cruller::core {

void* SharedMemory::allocate(Device& device, size_t bytes) {
  Hardware& hardware = device.hardware();
  auto* pointer = static_cast<std::byte*>(hardware.backend.allocateShared(bytes));
  if (pointer == nullptr) {
    hardware.deviceMemory.freeIdle();
    pointer = static_cast<std::byte*>(hardware.backend.allocateShared(bytes));
  }
  if (pointer == nullptr) return nullptr;
  BlockPool::Lease block(new BlockPool::Block{reinterpret_cast<backend::Address>(pointer), pointer, bytes},
                         [&hardware](const BlockPool::Block* freed) {
                           hardware.backend.freeShared(freed->host, freed->bytes);
                           delete freed;
                         });
  block = hardware.directlyAccessible.add(std::move(block));
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(pointer, std::move(block));
  return pointer;
}

void SharedMemory::free(void* pointer) {
  decltype(blocks_)::node_type freed;
  const std::scoped_lock lock(mutex_);
  freed = blocks_.extract(static_cast<const std::byte*>(pointer));
}

BlockPool::Lease SharedMemory::find(const void* pointer) {
  const auto* byte = static_cast<const std::byte*>(pointer);
  const std::scoped_lock lock(mutex_);
  const auto after = blocks_.upper_bound(byte);
  if (after == blocks_.begin()) return nullptr;
  const BlockPool::Lease& block = std::prev(after)->second;
  return byte < block->host + block->bytes ? block : nullptr;
}

std::vector<BlockPool::Lease> SharedMemory::allocations() {
  const std::scoped_lock lock(mutex_);
  std::vector<BlockPool::Lease> all;
  for (const auto& [start, block] : blocks_) all.push_back(block);
  return all;
}

cl_device_svm_capabilities sharedMemoryCapabilities(const Device& device) {
  constexpr cl_device_svm_capabilities kFineGrained = CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS;
  return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | (device.capabilities().sharesHostMemory ? kFineGrained : 0);
}

}  // namespace cruller::core
