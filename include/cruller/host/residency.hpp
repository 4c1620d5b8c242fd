#pragma once
// Keeps a resident image's two copies coherent. It deals in bytes; resident_image.hpp adds the pixel type.

#include <deque>

#include "cruller/host/argument.hpp"

namespace cruller::host {

enum class Access : uint8_t {
  Read,
  Modify,     ///< Reads, writes, or writes only a part.
  Overwrite,  ///< Writes every pixel and reads none, so the old ones need not travel.
};

/// A resident image's buffer or image, and what an operation on it has to wait for.
struct DeviceCopy {
  cl::Memory memory;
  WaitList waitList;
};

struct TransferCounts {
  size_t uploads = 0;
  size_t downloads = 0;
};

namespace detail {

class Residency {
 public:
  Residency(HostTarget host, const Description& description) : host_(std::move(host)), description_(description) {}

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const cl::Event& producer() const { return producer_; }
  [[nodiscard]] const TransferCounts& counts() const { return counts_; }

  /// Takes `memory` as the current copy.
  void adopt(Argument memory, const Device& device, const cl::Event& producer) {
    replaceCopy(std::move(memory), device);
    record(Access::Overwrite, producer);
  }

  /// The host's copy, ready for that access. A write lasts as long as the result's owner.
  HostTarget onHost(Access access) {
    if (access != Access::Overwrite) download();
    if (access == Access::Read) return host_;
    settle(upload_);
    isHostCurrent_ = true;
    isDeviceCurrent_ = false;
    std::shared_ptr<const void> writer = writer_.lock();
    if (!writer) writer_ = writer = std::make_shared<HostTarget>(host_);
    return {{host_.data(), host_.size()}, writer};
  }

  /// The device's copy, ready for that access. The pixels stay as they are until `record`.
  DeviceCopy prepare(Access access, const Device& device) {
    require(writer_.expired(), CL_INVALID_OPERATION,
            "the host is still writing a resident image; end the scope of its pixels first");
    const bool hasFailed = statusOf(producer_) < 0;
    if (hasFailed && isHostCurrent_) isDeviceCurrent_ = false;
    // Even pixels that are to be overwritten are saved, since the operation may yet be refused.
    moveTo(device, access != Access::Overwrite || !hasFailed);
    if (access != Access::Overwrite && !isDeviceCurrent_) {
      producer_ = upload_ =
          copy_->update(HostSource({host_.data(), host_.size()}, host_.owner()), nonBlocking(users()));
      readers_.clear();
      isDeviceCurrent_ = true;
      ++counts_.uploads;
    }
    if (access != Access::Overwrite) requireProduced();
    return {copy_->memory(), access == Access::Read ? WaitList{producer_} : users()};
  }

  /// Notes an operation on the device's copy. A null event leaves what later ones wait for as it is.
  void record(Access access, const cl::Event& operation) {
    require(copy_.has_value(), CL_INVALID_OPERATION, "the resident image has not been on a device");
    if (access == Access::Read) {
      while (!readers_.empty() && statusOf(readers_.front()) <= CL_COMPLETE) readers_.pop_front();
      readers_.push_back(operation);
      return;
    }
    isDeviceCurrent_ = true;
    isHostCurrent_ = false;
    if (operation() == nullptr && statusOf(producer_) >= 0) return;
    producer_ = operation;
    readers_.clear();
  }

 private:
  /// The unfinished operations that a write has to follow.
  [[nodiscard]] WaitList users() const {
    WaitList events(readers_.begin(), readers_.end());
    events.push_back(producer_);
    std::erase_if(events, [](const cl::Event& event) { return statusOf(event) <= CL_COMPLETE; });
    return events;
  }

  void requireProduced() const {
    check(std::min(statusOf(producer_), CL_SUCCESS), "the operation that produces the resident image");
  }

  void download() {
    if (isHostCurrent_) return;
    settle(producer_);
    requireProduced();
    copy_->read(host_);
    isHostCurrent_ = true;
    ++counts_.downloads;
  }

  /// Within a context only the queue changes. Between two, the pixels pass through the host.
  void moveTo(const Device& device, bool savesPixels) {
    if (copy_ && queue_() == device.queue()()) return;
    if (copy_ && device.reaches(copy_->memory())) return replaceCopy(Argument(copy_->memory(), device), device);
    if (savesPixels) download();
    replaceCopy(Argument::allocate(description_, device), device);
    settle(upload_);
    producer_ = upload_ = cl::Event();
    readers_.clear();
    isDeviceCurrent_ = false;
  }

  void replaceCopy(Argument memory, const Device& device) {
    require(memory.bytes() == host_.size(), CL_INVALID_VALUE, "the resident image's pixels take ", host_.size(),
            " bytes on the host but ", memory.bytes(), " on the device");
    copy_ = std::move(memory);
    queue_ = device.queue();
  }

  HostTarget host_;
  Description description_;
  std::optional<Argument> copy_;
  cl::CommandQueue queue_;  ///< The one that `copy_` works in.
  bool isHostCurrent_ = true;
  bool isDeviceCurrent_ = false;
  std::weak_ptr<const void> writer_;  ///< Alive while the host holds writable pixels.
  cl::Event producer_;                ///< The last write to the device's copy.
  cl::Event upload_;                  ///< The last operation that reads the host's copy.
  std::deque<cl::Event> readers_;     ///< Of the device's copy, since `producer_`.
  TransferCounts counts_;
};

/// A resident image as a kernel's argument. With no access given, the kernel's parameter decides.
struct ResidentUse {
  std::shared_ptr<Residency> image;
  std::optional<Access> access;
};

}  // namespace detail
}  // namespace cruller::host
