#include "src/core/storage.hpp"

#include <bit>

#include "src/core/transfers.hpp"

namespace cruller::core {
namespace {

constexpr uint64_t kRelayBytes = 64 * kMiB;

}  // namespace

Storage::Storage(Context& context, size_t bytes, void* hostPointer)
    : context_(context),
      bytes_(bytes),
      hostCopy_(static_cast<std::byte*>(hostPointer)),
      replicas_(context.memoryOwners().size()) {
  if (hostPointer != nullptr) {
    const bool isShared = context.sharedMemory().find(hostPointer) != nullptr;
    for (size_t index = 0; index < replicas_.size(); ++index) {
      if (isShared || context.memoryOwners()[index]->capabilities().sharesHostMemory) {
        replicas_[index].address = reinterpret_cast<backend::Address>(hostPointer);
      }
    }
  }
  if (context.hasSeparateMemories()) holders_ = {{0, 0}, {bytes, 0}};
  addressOn(home());
}

Device& Storage::home() const {
  Device* host = context_.hostDevice();
  if (host != nullptr && (hostCopy_ != nullptr || bytes_ <= host->maxAllocationBytes())) return *host;
  return **std::ranges::max_element(context_.memoryOwners(), {}, &Device::maxAllocationBytes);
}

backend::Address Storage::addressOn(Device& device) {
  Replica& replica = replicas_[context_.memoryIndexOf(device)];
  if (const backend::Address address = replica.address) return address;
  BlockPool::Lease block = context_.allocate(device.hardware().deviceMemory, bytes_, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (backend::Address none = 0; replica.address.compare_exchange_strong(none, block->address))
    replica.block = std::move(block);
  return replica.address;
}

void Storage::pinHostCopy() {
  Hardware& hardware = home().hardware();
  pinnedCopy_ = hardware.directlyAccessible.add(
      context_.allocate(hardware.pinnedMemory, bytes_, CL_MEM_OBJECT_ALLOCATION_FAILURE));
  hostCopy_ = pinnedCopy_->host;
}

bool Storage::isCurrent(Device& device, uint64_t begin, uint64_t end) {
  // The lock is held during a migration, and nobody should wait for that to learn that there is one.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const Holders own = Holders{1} << context_.memoryIndexOf(device);
  return std::all_of(std::prev(holders_.upper_bound(begin)), holders_.lower_bound(end),
                     [&](const auto& run) { return run.second == 0 || (run.second & own) != 0; });
}

void Storage::acquire(Device& device, uint64_t begin, uint64_t end, bool writes) {
  const std::scoped_lock lock(mutex_);
  const Holders own = Holders{1} << context_.memoryIndexOf(device);
  const auto last = splitAt(end);
  for (auto run = splitAt(begin); run != last; ++run) {
    Holders& holders = run->second;
    if (holders != 0 && (holders & own) == 0) {
      copyBetween(device, *context_.memoryOwners()[std::countr_zero(holders)], run->first, std::next(run)->first);
      holders |= own;
    }
    if (writes) holders = own;
  }
  // Merge runs that have become alike, so that the map does not only grow.
  auto run = holders_.find(begin);
  if (run == holders_.begin()) ++run;
  while (run->first <= end && run->first < bytes_)
    run = run->second == std::prev(run)->second ? holders_.erase(run) : std::next(run);
}

std::map<uint64_t, Storage::Holders>::iterator Storage::splitAt(uint64_t offset) {
  return holders_.emplace(offset, std::prev(holders_.upper_bound(offset))->second).first;
}

/// Both replicas exist: commands take their addresses when they are enqueued.
void Storage::copyBetween(Device& destination, Device& source, uint64_t begin, uint64_t end) {
  const auto move = [&](Device& device, bool isUpload, uint64_t to, uint64_t from, uint64_t bytes) {
    runNow(device, *makeHostTransfer(context_, device, {{{to}, {from}, {bytes}}, isUpload}));
  };
  const backend::Address to = addressOn(destination);
  const backend::Address from = addressOn(source);
  if (to == from) return;
  if (source.capabilities().sharesHostMemory) {
    move(destination, true, to + begin, from + begin, end - begin);
  } else if (destination.capabilities().sharesHostMemory) {
    move(source, false, to + begin, from + begin, end - begin);
  } else {
    std::vector<std::byte> relay(std::min(kRelayBytes, end - begin));
    for (uint64_t at = begin; at < end; at += relay.size()) {
      const uint64_t bytes = std::min<uint64_t>(relay.size(), end - at);
      move(source, false, reinterpret_cast<uint64_t>(relay.data()), from + at, bytes);
      move(destination, true, to + at, reinterpret_cast<uint64_t>(relay.data()), bytes);
    }
  }
}

}  // namespace cruller::core
