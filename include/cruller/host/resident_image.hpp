#pragma once

#include <cstdlib>

#include "cruller/host/residency.hpp"

namespace cruller::host {

/// A resident image's pixels on the host, packed, with x running fastest. It keeps their memory alive.
template <typename Pixel>
class Pixels {
 public:
  Pixels(HostTarget host, const Extent& size) : host_(std::move(host)), size_(size) {}

  [[nodiscard]] size_t size() const { return host_.size() / sizeof(Pixel); }
  [[nodiscard]] Pixel* data() const { return reinterpret_cast<Pixel*>(host_.data()); }
  [[nodiscard]] Pixel* begin() const { return data(); }
  [[nodiscard]] Pixel* end() const { return data() + size(); }
  Pixel& operator[](size_t index) const { return data()[index]; }
  Pixel& operator()(size_t x, size_t y, size_t z = 0) const { return data()[(z * size_.height + y) * size_.width + x]; }

 private:
  HostTarget host_;
  Extent size_;
};

/// Host pixels with a copy on a device. Either is refreshed only when it is stale and needed. Copies of the object
/// share the image.
template <PlainValue Pixel>
class ResidentImage {
 public:
  /// Zeros. The device holds them in a buffer, or in an image if there is a format. `type` is as in `ImageDescription`.
  explicit ResidentImage(const Extent& size, const std::optional<cl::ImageFormat>& format = {},
                         cl_mem_object_type type = 0)
      : ResidentImage(size, zeros(size), describe(size, format, type)) {}

  ResidentImage(const Extent& size, std::vector<Pixel> pixels, const std::optional<cl::ImageFormat>& format = {},
                cl_mem_object_type type = 0)
      : ResidentImage(size, std::make_shared<std::vector<Pixel>>(std::move(pixels)), describe(size, format, type)) {}

  /// Shares an existing buffer or image, whose pixels are ready when `producer` completes.
  static ResidentImage adopt(const cl::Memory& memory, const Extent& size, const cl::Event& producer = {},
                             const Device& device = activeDevice()) {
    const Argument copy(memory, device);
    if (copy.kind() == Argument::Kind::Image) {
      const Extent& actual = copy.image().description().size;
      detail::require(actual == size, CL_INVALID_IMAGE_SIZE, "the image to adopt is ", actual, ", not ", size);
    }
    ResidentImage adopted(size, zeros(size), copy.description());
    adopted.state_->adopt(copy, device, producer);
    return adopted;
  }

  [[nodiscard]] const Extent& size() const { return size_; }
  /// The last operation that wrote the device's copy; null if there was none.
  [[nodiscard]] cl::Event producer() const { return state_->producer(); }
  [[nodiscard]] TransferCounts transfers() const { return state_->counts(); }

  /// These two wait for the producer and download, if the host's copy is stale.
  [[nodiscard]] Pixels<const Pixel> read() const { return {state_->onHost(Access::Read), size_}; }
  /// No device can use the image while writable pixels exist, since it would miss what is written later.
  [[nodiscard]] Pixels<Pixel> modify() { return {state_->onHost(Access::Modify), size_}; }
  /// Never downloads: set every pixel.
  [[nodiscard]] Pixels<Pixel> overwrite() { return {state_->onHost(Access::Overwrite), size_}; }

  /// The `cl_mem`, for an operation of the application's own. Give that the wait list, and then call `usedBy`.
  [[nodiscard]] DeviceCopy handOut(Access access, const Device& device = activeDevice()) {
    DeviceCopy copy = state_->prepare(access, device);
    if (access != Access::Read) state_->record(access, {});
    return copy;
  }

  /// Makes later operations wait for this one. It can be left out if all are in one in-order queue.
  void usedBy(Access access, const cl::Event& operation) { state_->record(access, operation); }

  /// As a kernel's argument, with this access in place of the one that the parameter's type implies.
  [[nodiscard]] detail::ResidentUse as(std::optional<Access> access) const { return {state_, access}; }

 private:
  ResidentImage(const Extent& size, const HostTarget& host, const Description& description)
      : size_(size), state_(std::make_shared<detail::Residency>(host, description)) {
    detail::require(!size.empty(), CL_INVALID_IMAGE_SIZE, "a resident image cannot be ", size);
    detail::require(host.size() == detail::bytesIn(size, sizeof(Pixel)), CL_INVALID_VALUE, host.size() / sizeof(Pixel),
                    " pixels do not make an image of ", size);
  }

  static Description describe(const Extent& size, const std::optional<cl::ImageFormat>& format,
                              cl_mem_object_type type) {
    if (format) return ImageDescription{*format, size, type};
    return BufferDescription{detail::bytesIn(size, sizeof(Pixel))};
  }

  /// From calloc, whose pages cost nothing until touched: the host never reads most images of a pipeline.
  static HostTarget zeros(const Extent& size) {
    const size_t bytes = detail::bytesIn(size, sizeof(Pixel));
    size_t room = detail::multiplyAdd(bytes, 1, alignof(Pixel));
    void* start = std::calloc(room, 1);
    const std::shared_ptr<void> owner(start, [](void* block) { std::free(block); });
    detail::require(start != nullptr, CL_OUT_OF_HOST_MEMORY, "the host has no room for an image of ", size);
    return {{static_cast<std::byte*>(std::align(alignof(Pixel), bytes, start, room)), bytes}, owner};
  }

  Extent size_;
  std::shared_ptr<detail::Residency> state_;
};

}  // namespace cruller::host
