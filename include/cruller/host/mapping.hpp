#pragma once

#include <span>

#include "cruller/host/operation.hpp"

namespace cruller::host {

/// A mapped range of a buffer, which unmaps itself. The first access waits for a map that did not block.
template <typename T>
class Mapping {
 public:
  Mapping(Mapping&& other) noexcept { swap(other); }
  Mapping& operator=(Mapping other) noexcept {
    swap(other);
    return *this;
  }

  /// It does not block, but later commands in the same queue wait for the unmap.
  ~Mapping() {
    if (elements_.data() == nullptr) return;
    cl_command_queue queue = device_->queue()();
    cl_event unmapped = nullptr;
    if (enqueueUnmap(queue, isReady_ ? 0U : 1U, isReady_ ? nullptr : &mapped_(), &unmapped) != CL_SUCCESS) return;
    clEnqueueBarrierWithWaitList(queue, 1, &unmapped, nullptr);
    clReleaseEvent(unmapped);
    clFlush(queue);
  }

  /// Unmaps now, for an event or an error that the destructor cannot give. The mapping is then empty.
  cl::Event unmap(Sync sync = blocking()) {
    if (elements_.data() == nullptr) return device_ ? detail::submitNothing(*device_, sync) : cl::Event();
    sync.waitList.push_back(mapped_);
    return detail::submit(*device_, sync, "unmapping a buffer", [&](auto... arguments) {
      const cl_int result = enqueueUnmap(arguments...);
      if (result == CL_SUCCESS) elements_ = {};
      return result;
    });
  }

  [[nodiscard]] const cl::Event& event() const { return mapped_; }
  [[nodiscard]] size_t size() const { return elements_.size(); }
  [[nodiscard]] T* data() const {
    if (!isReady_) {
      detail::wait(mapped_, "mapping a buffer");
      isReady_ = true;
    }
    return elements_.data();
  }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  friend class Buffer;

  Mapping(const Device& device, cl::Memory buffer, cl_map_flags flags, size_t offset, size_t count, const Sync& sync)
      : device_(device), buffer_(std::move(buffer)), isReady_(sync.blocks) {
    if (count == 0) {
      mapped_ = detail::submitNothing(device, sync);
      return;
    }
    mapped_ = detail::submit(device, sync, "mapping a buffer", [&](cl_command_queue queue, auto... events) {
      cl_int result = CL_SUCCESS;
      void* start =
          clEnqueueMapBuffer(queue, buffer_(), CL_FALSE, flags, offset, count * sizeof(T), events..., &result);
      elements_ = {static_cast<T*>(start), count};
      return result;
    });
  }

  cl_int enqueueUnmap(cl_command_queue queue, cl_uint count, const cl_event* waitList, cl_event* event) const {
    return clEnqueueUnmapMemObject(queue, buffer_(), const_cast<std::remove_const_t<T>*>(elements_.data()), count,
                                   waitList, event);
  }

  void swap(Mapping& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(buffer_, other.buffer_);
    std::swap(mapped_, other.mapped_);
    std::swap(elements_, other.elements_);
    std::swap(isReady_, other.isReady_);
  }

  std::optional<Device> device_;  ///< None once moved from.
  cl::Memory buffer_;
  cl::Event mapped_;
  std::span<T> elements_;
  mutable bool isReady_ = true;
};

}  // namespace cruller::host
