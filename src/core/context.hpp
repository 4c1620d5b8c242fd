#pragma once

#include "src/core/device.hpp"
#include "src/core/internal_kernels.hpp"
#include "src/core/scheduler.hpp"
#include "src/core/shared_memory.hpp"

namespace cruller::core {

class Context final : public Object<Context, _cl_context, Tag::Context> {
 public:
  using ErrorCallback = std::function<void(const char*)>;

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, ErrorCallback onError);
  ~Context();

  Context& context() { return *this; }
  [[nodiscard]] const std::vector<Ref<Device>>& devices() const { return devices_; }
  [[nodiscard]] bool has(const Device& device) const;
  [[nodiscard]] const std::vector<cl_context_properties>& properties() const { return properties_; }

  /// One device for each memory that the context spans. Sub-devices share their parent's.
  [[nodiscard]] const std::vector<Device*>& memoryOwners() const { return memoryOwners_; }
  [[nodiscard]] size_t memoryIndexOf(const Device& device) const;
  [[nodiscard]] bool hasSeparateMemories() const { return memoryOwners_.size() > 1; }
  /// A device whose memory is the host's, or null.
  [[nodiscard]] Device* hostDevice() const { return hostDevice_; }
  [[nodiscard]] uint64_t maxAllocationBytes() const;

  /// Takes a block, first freeing what only finished commands hold. Throws `failure` if there is no memory.
  BlockPool::Lease allocate(BlockPool& pool, size_t bytes, cl_int failure);

  Scheduler& scheduler() { return scheduler_; }
  InternalKernels& internalKernels(Device& device) { return *internalKernels_[memoryIndexOf(device)]; }
  SharedMemory& sharedMemory() { return sharedMemory_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  /// Explains a failure in the log, and to the context's callback if there is a context.
  static void report(const Context* context, std::string_view what, const Error& error) noexcept;
  void report(std::string_view what, const Error& error) const noexcept { report(this, what, error); }

 private:
  const std::vector<Ref<Device>> devices_;
  const std::vector<cl_context_properties> properties_;
  const ErrorCallback onError_;
  std::vector<Device*> memoryOwners_;
  Device* hostDevice_ = nullptr;
  Scheduler scheduler_;
  std::vector<std::unique_ptr<InternalKernels>> internalKernels_;
  SharedMemory sharedMemory_;
  DestructorCallbacks destructorCallbacks_;
};

}  // namespace cruller::core
