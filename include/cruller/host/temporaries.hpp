#pragma once

#include "cruller/host/buffer.hpp"

namespace cruller::host {

/// Names a device or constant block without keeping it alive, so neither does a kernel that has it as an argument.
class TemporaryBlock {
 public:
  /// Whether it has been tied to its operation. No later one may use it.
  [[nodiscard]] bool expired() const { return buffer_.expired(); }

  [[nodiscard]] Buffer buffer() const {
    const std::shared_ptr<const Buffer> held = buffer_.lock();
    detail::require(held != nullptr, CL_INVALID_MEM_OBJECT, "the temporary block was tied to an earlier operation");
    return *held;
  }

 private:
  friend class Temporaries;
  explicit TemporaryBlock(const std::shared_ptr<const Buffer>& buffer) : buffer_(buffer) {}

  std::weak_ptr<const Buffer> buffer_;
};

/// Blocks for one operation: make them, enqueue it, and tie them to its event. They are freed when it completes.
class Temporaries {
 public:
  explicit Temporaries(Device device = activeDevice()) : device_(std::move(device)) {}
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;

  /// Blocks that were not tied last until all that is now in the queue completes.
  ~Temporaries() {
    // OpenCL itself keeps a buffer for the commands that use it, but not a mapping.
    if (pinned_.empty()) return;
    try {
      tieTo(detail::submitNothing(device_, nonBlocking()));
    } catch (const std::exception&) {
      clFinish(device_.queue()());
    }
  }

  /// Scratch memory, with undefined contents.
  TemporaryBlock deviceBlock(size_t bytes) { return add(Buffer(bytes, CL_MEM_READ_WRITE, device_)); }

  /// A copy of `contents`, for a `constant` argument.
  TemporaryBlock constantBlock(const HostSource& contents) {
    const auto most = detail::query<cl_ulong>(clGetDeviceInfo, device_.id()(), CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    detail::require(contents.size() <= most, CL_INVALID_BUFFER_SIZE, "a constant block of ", contents.size(),
                    " bytes is above the device's limit of ", most);
    return add(Buffer(contents, CL_MEM_READ_ONLY, device_));
  }

  /// Page-locked host memory, for fast transfers. It also lasts while the pointer is kept, to read a result from it.
  /// It is mapped through the queue, so the first access waits for the commands before it.
  template <typename T>
  std::shared_ptr<Mapping<T>> pinnedBlock(size_t count) {
    const Buffer buffer(detail::multiplyAdd(count, sizeof(T)), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, device_);
    auto block = std::make_shared<Mapping<T>>(buffer.map<T>(nonBlocking()));
    pinned_.push_back(block);
    return block;
  }

  /// Hands all blocks so far to the operation.
  void tieTo(const cl::Event& operation) {
    auto blocks = std::make_shared<std::pair<std::vector<Buffer>, Pinned>>();
    for (const auto& buffer : buffers_) blocks->first.push_back(*buffer);
    blocks->second = pinned_;
    keepUntil(operation, blocks);
    buffers_.clear();
    pinned_.clear();
  }

 private:
  using Pinned = std::vector<std::shared_ptr<const void>>;

  TemporaryBlock add(Buffer buffer) {
    return TemporaryBlock(buffers_.emplace_back(std::make_shared<const Buffer>(std::move(buffer))));
  }

  Device device_;
  std::vector<std::shared_ptr<const Buffer>> buffers_;
  Pinned pinned_;
};

}  // namespace cruller::host
