#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "src/core/error.hpp"
#include "support/function_ref.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"

namespace cruller::core {

/// Defined with the entry points. The ICD loader finds it at the start of every handle.
extern const cl_icd_dispatch kDispatchTable;

/// Tells a handle's type, and whether its object still lives.
enum class Tag : uint32_t {  // NOLINT(performance-enum-size): unlikely values catch more stray pointers.
  Dead = 0,
  Platform = 0xC7011E00,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
};

struct Handle {
  const cl_icd_dispatch* dispatch = &kDispatchTable;
  volatile Tag tag = Tag::Dead;
  /// An object made before a fork is refused after it, since its threads and locks did not come along.
  uint32_t generation = forkGeneration;
};

}  // namespace cruller::core

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): OpenCL chose these names.
struct _cl_platform_id : cruller::core::Handle {};
struct _cl_device_id : cruller::core::Handle {};
struct _cl_context : cruller::core::Handle {};
struct _cl_command_queue : cruller::core::Handle {};
struct _cl_mem : cruller::core::Handle {};
struct _cl_sampler : cruller::core::Handle {};
struct _cl_program : cruller::core::Handle {};
struct _cl_kernel : cruller::core::Handle {};
struct _cl_event : cruller::core::Handle {};
struct _cl_command_buffer_khr : cruller::core::Handle {};
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace cruller::core {

template <typename T>
using Ref = std::shared_ptr<T>;

/// An object that the application holds by handle. The driver's own references are Refs; the application's count is
/// kept apart, and holds one Ref while it is above zero.
template <typename Self, typename CHandle, Tag kTypeTag>
class Object : public CHandle, public std::enable_shared_from_this<Self> {
 public:
  static constexpr Tag kTag = kTypeTag;

  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Ref<Self> ref() { return this->shared_from_this(); }
  [[nodiscard]] cl_uint applicationCount() const { return count_; }

  /// Gives the application a reference.
  CHandle* retain() {
    const std::scoped_lock lock(countMutex_);
    if (count_++ == 0) heldByApplication_ = ref();
    return this;
  }

  /// Returns the application's Ref if this was its last reference. Dropping that may destroy the object.
  Ref<Self> release(cl_int invalidCode) {
    const std::scoped_lock lock(countMutex_);
    require(count_ > 0, invalidCode, "the object has already been released");
    return --count_ == 0 ? std::move(heldByApplication_) : nullptr;
  }

 private:
  friend Self;
  Object() { this->tag = kTag; }
  ~Object() { this->tag = Tag::Dead; }

  BriefMutex countMutex_;
  std::atomic<cl_uint> count_ = 0;
  Ref<Self> heldByApplication_;
};

/// The application's callbacks for an object's end. They run last first.
class DestructorCallbacks {
 public:
  void add(std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_back(std::move(callback));
  }
  void run() {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back()();
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace cruller::core
