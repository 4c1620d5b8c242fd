#pragma once

#include <algorithm>

#include "cruller/host/host_memory.hpp"
#include "cruller/host/memory_object.hpp"
#include "cruller/host/region.hpp"

namespace cruller::host {

struct ImageDescription {
  cl_image_format format{};
  /// An array's layers are its last dimension.
  Extent size{};
  /// 0 means 2D, or 3D if the depth is above 1.
  cl_mem_object_type type = 0;
  cl_mem_flags flags = CL_MEM_READ_WRITE;

  [[nodiscard]] cl_mem_object_type actualType() const {
    return type != 0 ? type : size.depth > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
  }
};

/// An image of any type, where opencl.hpp has a class for each. It moves whole, packed on the host.
class Image : public cl::Image {
 public:
  explicit Image(const ImageDescription& description, const Device& device = activeDevice())
      : Image(allocate(description, device), device) {}

  /// Shares an existing image.
  explicit Image(const cl::Memory& memory, Device device = activeDevice())
      : cl::Image(memory(), true), device_(std::move(device)) {
    const cl_mem_object_type type = detail::typeOf(memory);
    detail::require(detail::isImage(type), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
    detail::requireReach(device_, memory, "the image");
    const auto length = [&](cl_image_info name) {
      return std::max<size_t>(1, detail::query<size_t>(clGetImageInfo, get(), name));
    };
    const Extent size{length(CL_IMAGE_WIDTH),
                      length(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT),
                      length(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH)};
    description_ = {detail::query<cl_image_format>(clGetImageInfo, get(), CL_IMAGE_FORMAT), size, type,
                    detail::flagsOf(memory)};
    pixelBytes_ = length(CL_IMAGE_ELEMENT_SIZE);
  }

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const ImageDescription& description() const { return description_; }
  [[nodiscard]] size_t pixelBytes() const { return pixelBytes_; }
  [[nodiscard]] size_t bytes() const { return detail::bytesIn(description_.size, pixelBytes_); }

  cl::Event read(const HostTarget& target, const Sync& sync = blocking()) const {
    return transfer(clEnqueueReadImage, "reading an image", target, sync);
  }

  cl::Event write(const HostSource& source, const Sync& sync = blocking()) const {
    return transfer(clEnqueueWriteImage, "writing an image", source, sync);
  }

  /// Sets every channel to zero.
  cl::Event clear(const Sync& sync = blocking()) const {
    return detail::submit(device_, sync, "clearing an image", [&](cl_command_queue queue, auto... events) {
      const cl_uint4 zero{};
      return clEnqueueFillImage(queue, get(), &zero, Origin{}.data(), description_.size.array().data(), events...);
    });
  }

 private:
  static cl::Memory allocate(const ImageDescription& description, const Device& device) {
    const Extent& size = description.size;
    const cl_mem_object_type type = description.actualType();
    const bool hasDepth = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool hasHeight = hasDepth || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    detail::require(!size.empty() && (hasHeight || size.height == 1) && (hasDepth || size.depth == 1),
                    CL_INVALID_IMAGE_SIZE, "an image of this type cannot be ", size);
    cl_image_desc shape{};
    shape.image_type = type;
    shape.image_width = size.width;
    shape.image_height = size.height;
    shape.image_depth = size.depth;
    shape.image_array_size = hasDepth ? size.depth : size.height;
    return cl::Memory(detail::create("an image", clCreateImage, device.context()(), description.flags,
                                     &description.format, &shape, nullptr),
                      false);
  }

  template <typename Byte>
  cl::Event transfer(auto function, const char* action, const HostMemory<Byte>& pixels, const Sync& sync) const {
    detail::require(pixels.size() == bytes(), CL_INVALID_VALUE, action, " takes ", bytes(), " bytes, not ",
                    pixels.size());
    const HostMemory<Byte> host = pixels.lastingFor(sync);
    const auto enqueue = [&](cl_command_queue queue, auto... events) {
      return function(queue, get(), CL_FALSE, Origin{}.data(), description_.size.array().data(), 0, 0, host.data(),
                      events...);
    };
    return detail::submit(device_, sync, action, enqueue, host.owner());
  }

  Device device_;
  ImageDescription description_;
  size_t pixelBytes_ = 0;
};

}  // namespace cruller::host
