#pragma once

#include "cruller/host/image.hpp"
#include "cruller/host/mapping.hpp"
#include "cruller/host/rows.hpp"

namespace cruller::host {

/// A `cl::Buffer` that knows its queue, with checked transfers. Sizes and offsets are in bytes. Copies share the
/// memory.
class Buffer : public cl::Buffer {
 public:
  /// The contents are undefined.
  explicit Buffer(size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE, const Device& device = activeDevice())
      : Buffer(allocate(device, flags, bytes, nullptr), device) {}

  explicit Buffer(const HostSource& contents, cl_mem_flags flags = CL_MEM_READ_WRITE,
                  const Device& device = activeDevice())
      : Buffer(allocate(device, flags | CL_MEM_COPY_HOST_PTR, contents.size(), contents.data()), device) {}

  /// Shares an existing buffer or sub-buffer.
  explicit Buffer(const cl::Memory& memory, Device device = activeDevice())
      : cl::Buffer(memory(), true), device_(std::move(device)), size_(detail::memoryInfo<size_t>(memory, CL_MEM_SIZE)) {
    detail::require(detail::typeOf(memory) == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT,
                    "the memory object is not a buffer");
    detail::requireReach(device_, memory, "the buffer");
    if (auto* whole = detail::memoryInfo<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
      parent_ = std::make_shared<const Buffer>(cl::Memory(whole, true), device_);
      offset_ = detail::memoryInfo<size_t>(memory, CL_MEM_OFFSET);
    }
  }

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] size_t size() const { return size_; }
  /// The buffer that this one was cut from, or null.
  [[nodiscard]] const Buffer* parent() const { return parent_.get(); }
  /// Where it starts in its parent.
  [[nodiscard]] size_t offset() const { return offset_; }

  /// What a sub-buffer's offset has to be a multiple of.
  [[nodiscard]] size_t subBufferAlignment() const {
    return detail::query<cl_uint>(clGetDeviceInfo, device_.id()(), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  }

  /// Unlike OpenCL's own, it can be cut from another sub-buffer. With no flags it has this buffer's access.
  [[nodiscard]] Buffer subBuffer(size_t offset, size_t bytes, cl_mem_flags flags = 0) const {
    detail::requireRange(offset, bytes, size_, "a buffer");
    detail::require(offset % subBufferAlignment() == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "a sub-buffer's offset of ",
                    offset, " is not a multiple of ", subBufferAlignment());
    cl_buffer_region region{offset, bytes};
    for (const Buffer* part = this; part->parent_; part = part->parent()) region.origin += part->offset_;
    if (flags == 0) flags = detail::flagsOf(*this) & ~cl_mem_flags{CL_MEM_ALLOC_HOST_PTR};
    cl_mem handle = detail::create("a sub-buffer", clCreateSubBuffer, root().get(), flags,
                                   cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);
    Buffer part(cl::Memory(handle, false), device_);
    part.parent_ = std::make_shared<const Buffer>(*this);
    part.offset_ = offset;
    return part;
  }

  /// Fills all of `target`.
  cl::Event read(const HostTarget& target, size_t offset = 0, const Sync& sync = blocking()) const {
    return transfer(clEnqueueReadBuffer, "reading a buffer", target, offset, sync);
  }

  cl::Event write(const HostSource& source, size_t offset = 0, const Sync& sync = blocking()) const {
    return transfer(clEnqueueWriteBuffer, "writing a buffer", source, offset, sync);
  }

  cl::Event copyTo(const Buffer& target, size_t bytes, size_t offset = 0, size_t targetOffset = 0,
                   const Sync& sync = blocking()) const {
    detail::requireReach(device_, target, "the target");
    detail::requireRange(offset, bytes, size_, "a source");
    detail::requireRange(targetOffset, bytes, target.size_, "a target");
    if (bytes == 0) return detail::submitNothing(device_, sync);
    return detail::submit(device_, sync, "copying a buffer", [&](cl_command_queue queue, auto... events) {
      return clEnqueueCopyBuffer(queue, get(), target(), offset, targetOffset, bytes, events...);
    });
  }

  /// A box of depth 1 is a rectangle.
  cl::Event readBox(const HostTarget& target, const Extent& box, const Layout& inBuffer, const Layout& onHost = {},
                    const Sync& sync = blocking()) const {
    return transferBox(clEnqueueReadBufferRect, clEnqueueReadBuffer, "reading a box", target, box, inBuffer, onHost,
                       sync);
  }

  cl::Event writeBox(const HostSource& source, const Extent& box, const Layout& inBuffer, const Layout& onHost = {},
                     const Sync& sync = blocking()) const {
    return transferBox(clEnqueueWriteBufferRect, clEnqueueWriteBuffer, "writing a box", source, box, inBuffer, onHost,
                       sync);
  }

  cl::Event copyBoxTo(const Buffer& target, const Extent& box, const Layout& inSource, const Layout& inTarget = {},
                      const Sync& sync = blocking()) const {
    detail::requireReach(device_, target, "the target");
    if (box.empty()) return detail::submitNothing(device_, sync);
    const detail::PlacedBox from(box, inSource, size_, "a source");
    const detail::PlacedBox to(box, inTarget, target.size_, "a target");
    const auto copyRow = [&](size_t offset, size_t targetOffset, cl_command_queue queue, auto... events) {
      return clEnqueueCopyBuffer(queue, get(), target(), offset, targetOffset, box.width, events...);
    };
    return detail::submit(device_, sync, "copying a box", [&](cl_command_queue queue, auto... events) {
      const cl_int result =
          clEnqueueCopyBufferRect(queue, get(), target(), from.origin.data(), to.origin.data(), box.array().data(),
                                  from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch, events...);
      // Within one buffer, the refusal may be of an overlap that single rows would not show.
      return result == CL_INVALID_VALUE && root().get() != target.root().get()
                 ? detail::enqueueRows(box, from, to, copyRow, queue, events...)
                 : result;
    });
  }

  /// `pixels` and `inImage` are in pixels.
  cl::Event copyToImage(const cl::Memory& target, const Extent& pixels, const Layout& inBuffer = {},
                        const Origin& inImage = {}, const Sync& sync = blocking()) const {
    const Image image(target, device_);
    const Extent& size = image.description().size;
    for (size_t axis = 0; axis < 3; ++axis) {
      detail::require(detail::multiplyAdd(inImage[axis], 1, pixels.array()[axis]) <= size.array()[axis],
                      CL_INVALID_VALUE, pixels, " pixels at ", inImage[0], ',', inImage[1], ',', inImage[2],
                      " do not fit in an image of ", size);
    }
    if (pixels.empty()) return detail::submitNothing(device_, sync);
    const Extent box{pixels.width * image.pixelBytes(), pixels.height, pixels.depth};
    const detail::PlacedBox from(box, inBuffer, size_, "a source");
    // OpenCL takes only packed pixels, and some drivers only aligned ones.
    if (const size_t bytes = detail::bytesIn(box, 1); from.bytes != bytes || from.start % image.pixelBytes() != 0) {
      const Buffer packed(bytes, CL_MEM_READ_WRITE, device_);
      const cl::Event gathered = copyBoxTo(packed, box, inBuffer, {}, nonBlocking(sync.waitList));
      return packed.copyToImage(target, pixels, {}, inImage, {{gathered}, sync.blocks});
    }
    return detail::submit(device_, sync, "copying to an image", [&](cl_command_queue queue, auto... events) {
      return clEnqueueCopyBufferToImage(queue, get(), target(), from.start, inImage.data(), pixels.array().data(),
                                        events...);
    });
  }

  /// Sets every byte to zero.
  cl::Event clear(const Sync& sync = blocking()) const {
    return detail::submit(device_, sync, "clearing a buffer", [&](cl_command_queue queue, auto... events) {
      const cl_uchar zero = 0;
      return clEnqueueFillBuffer(queue, get(), &zero, sizeof zero, 0, size_, events...);
    });
  }

  /// Maps `count` elements that start `offset` bytes in: for reading if `T` is const, and otherwise for writing too.
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] Mapping<T> map(size_t offset, size_t count, const Sync& sync = blocking()) const {
    detail::requireRange(offset, detail::multiplyAdd(count, sizeof(T)), size_, "a buffer");
    detail::require(offset % alignof(T) == 0, CL_INVALID_VALUE, "a map at offset ", offset,
                    " would misalign its elements");
    const cl_map_flags flags = std::is_const_v<T> ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
    return {device_, *this, flags, offset, count, sync};
  }

  template <typename T>
  [[nodiscard]] Mapping<T> map(const Sync& sync = blocking()) const {
    return map<T>(0, size_ / sizeof(T), sync);
  }

 private:
  [[nodiscard]] const Buffer& root() const { return parent_ ? parent_->root() : *this; }

  static cl::Memory allocate(const Device& device, cl_mem_flags flags, size_t bytes, const void* contents) {
    return cl::Memory(detail::create("a buffer of " + std::to_string(bytes) + " bytes", clCreateBuffer,
                                     device.context()(), flags, bytes, const_cast<void*>(contents)),
                      false);
  }

  template <typename Byte>
  cl::Event transfer(auto function, const char* action, const HostMemory<Byte>& range, size_t offset,
                     const Sync& sync) const {
    detail::requireRange(offset, range.size(), size_, "a buffer");
    if (range.size() == 0) return detail::submitNothing(device_, sync);
    const HostMemory<Byte> host = range.lastingFor(sync);
    const auto enqueue = [&](cl_command_queue queue, auto... events) {
      return function(queue, get(), CL_FALSE, offset, host.size(), host.data(), events...);
    };
    return detail::submit(device_, sync, action, enqueue, host.owner());
  }

  template <typename Byte>
  cl::Event transferBox(auto function, auto rowFunction, const char* action, const HostMemory<Byte>& range,
                        const Extent& box, const Layout& inBuffer, const Layout& onHost, const Sync& sync) const {
    if (box.empty()) return detail::submitNothing(device_, sync);
    const detail::PlacedBox here(box, inBuffer, size_, "a buffer");
    const detail::PlacedBox there(box, onHost, range.size(), "host memory");
    const HostMemory<Byte> host = range.part(there.start, there.bytes).lastingFor(sync);
    const auto moveRow = [&](size_t offset, size_t hostOffset, cl_command_queue queue, auto... events) {
      return rowFunction(queue, get(), CL_FALSE, offset, box.width, host.data() + (hostOffset - there.start),
                         events...);
    };
    const auto enqueue = [&](cl_command_queue queue, auto... events) {
      const cl_int result =
          function(queue, get(), CL_FALSE, here.origin.data(), Origin{}.data(), box.array().data(), here.rowPitch,
                   here.slicePitch, there.rowPitch, there.slicePitch, host.data(), events...);
      return result == CL_INVALID_VALUE ? detail::enqueueRows(box, here, there, moveRow, queue, events...) : result;
    };
    return detail::submit(device_, sync, action, enqueue, host.owner());
  }

  Device device_;
  size_t size_;
  std::shared_ptr<const Buffer> parent_;
  size_t offset_ = 0;
};

}  // namespace cruller::host
