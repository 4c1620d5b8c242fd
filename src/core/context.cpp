#include "src/core/context.hpp"

#include <algorithm>

#include "support/log.hpp"

namespace cruller::core {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, ErrorCallback onError)
    : devices_(std::move(devices)), properties_(std::move(properties)), onError_(std::move(onError)) {
  for (const Ref<Device>& device : devices_) {
    if (memoryIndexOf(*device) < memoryOwners_.size()) continue;
    memoryOwners_.push_back(device.get());
    internalKernels_.push_back(std::make_unique<InternalKernels>(device->hardware()));
    device->hardware().addContext();
    if (device->capabilities().sharesHostMemory) hostDevice_ = device.get();
  }
}

Context::~Context() {
  destructorCallbacks_.run();
  for (Device* device : memoryOwners_) device->hardware().removeContext();
}

bool Context::has(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Ref<Device>& member) { return member.get() == &device; });
}

size_t Context::memoryIndexOf(const Device& device) const {
  return std::ranges::find_if(memoryOwners_, [&](const Device* owner) { return owner->sharesHardwareWith(device); }) -
         memoryOwners_.begin();
}

uint64_t Context::maxAllocationBytes() const {
  uint64_t most = 0;
  for (const Device* device : memoryOwners_) most = std::max(most, device->maxAllocationBytes());
  return most;
}

BlockPool::Lease Context::allocate(BlockPool& pool, size_t bytes, cl_int failure) {
  BlockPool::Lease block = pool.reuse(bytes);
  for (const bool waits : {false, true}) {
    if (block) break;
    scheduler_.reclaim(waits);
    block = pool.take(bytes);
  }
  require(block != nullptr, failure, "there is no room for another {} bytes", bytes);
  return block;
}

void Context::report(const Context* context, std::string_view what, const Error& error) noexcept try {
  const bool hasCallback = context != nullptr && context->onError_;
  if (!hasCallback && !logs(LogLevel::Error)) return;
  const std::string message = format("{} failed with {}: {}", what, errorName(error.code()), error.what());
  log(LogLevel::Error, "{}", message);
  if (hasCallback) context->onError_(message.c_str());
} catch (...) {  // NOLINT(bugprone-empty-catch): the application still gets the code.
}

}  // namespace cruller::core
