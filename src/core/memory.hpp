#pragma once

#include <optional>

#include "src/core/dma_buf.hpp"
#include "src/core/storage.hpp"
#include "src/transfer/planner.hpp"

namespace cruller::core {

/// What makes a memory object an image. Every kind is laid out as a volume: array layers are its slices.
struct ImageLayout {
  cl_image_format format;
  size_t pixelBytes;
  Size3 size;
  size_t rowPitch;
  size_t slicePitch;

  [[nodiscard]] transfer::Extent extent() const { return {size[0] * pixelBytes, size[1], size[2]}; }
};

inline bool hasSlices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

/// A box of bytes in a memory object, with `surface.start` as an offset.
struct Box {
  Memory* memory;
  transfer::Surface surface;
  transfer::Extent extent;

  /// The same surface by address.
  [[nodiscard]] transfer::Surface on(Device& device) const;
  [[nodiscard]] MemoryUse use(Device& device, bool writes) const;
  [[nodiscard]] transfer::Side side() const;
};

/// A region that the application has mapped.
struct Mapping {
  Box box;
  transfer::Surface host;
  bool writesBack = false;
  BlockPool::Lease block;
};

/// Memory that belongs to something outside OpenCL, and the devices that may acquire it.
struct Import {
  Import(int descriptor, size_t bytes, std::vector<Device*> importers)
      : dmaBuf(descriptor, bytes), devices(std::move(importers)) {}

  DmaBuf dmaBuf;
  std::vector<Device*> devices;
};

/// A buffer, a sub-buffer or an image.
class Memory final : public Object<Memory, _cl_mem, Tag::Memory> {
 public:
  struct Description {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    size_t bytes = 0;
    std::optional<ImageLayout> image;
    std::vector<cl_mem_properties> properties;
  };

  /// With storage of its own. `host` is where the flags say that its contents are, if they do.
  Memory(Context& context, Description description, const transfer::Surface& host);
  /// On imported memory, in place.
  Memory(Context& context, Description description, std::unique_ptr<const Import> imported);
  /// A view of another object's bytes.
  Memory(Memory& parent, Description description, size_t offset);
  ~Memory();

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] cl_mem_flags flags() const { return description_.flags; }
  [[nodiscard]] size_t bytes() const { return description_.bytes; }
  /// Null for a buffer.
  [[nodiscard]] const ImageLayout* image() const { return description_.image ? &*description_.image : nullptr; }
  [[nodiscard]] bool hasSlices() const { return core::hasSlices(description_.type); }
  [[nodiscard]] Memory* parent() const { return parent_.get(); }
  /// Of its first byte in its storage.
  [[nodiscard]] size_t offset() const { return offset_; }
  [[nodiscard]] Storage& storage() const { return parent_ ? parent_->storage() : *storage_; }
  /// Null unless this very object was imported.
  [[nodiscard]] const Import* imported() const { return imported_.get(); }
  /// False if its bytes are mapped read-only. The access flags bind only kernels and the host, not copies and fills.
  [[nodiscard]] bool isWritable() const {
    return parent_ ? parent_->isWritable() : !imported_ || imported_->dmaBuf.isWritable();
  }
  /// What CL_MEM_USE_HOST_PTR was given, or null.
  [[nodiscard]] void* hostPointer() const;

  /// Allocates its storage on the device if need be.
  backend::Address addressOn(Device& device) const { return storage().addressOn(device) + offset_; }
  /// All of it.
  Box box();

  void addMapping(Mapping mapping);
  /// Removes the latest mapping at this address.
  std::optional<Mapping> takeMapping(const void* pointer);
  cl_uint mappingCount();

  void addDestructorCallback(std::function<void()> callback);
  /// Whether somebody is waiting to hear that this object, or one that it keeps alive, has gone.
  [[nodiscard]] bool isAwaited() const { return hasCallbacks_ || (parent_ && parent_->isAwaited()); }

 private:
  const Ref<Context> context_;
  const Description description_;
  const Ref<Memory> parent_;
  const size_t offset_ = 0;
  const std::unique_ptr<const Import> imported_;
  const std::unique_ptr<Storage> storage_;
  BriefMutex mutex_;
  std::multimap<uint64_t, Mapping> mappings_;
  DestructorCallbacks destructorCallbacks_;
  std::atomic<bool> hasCallbacks_ = false;
};

bool needsMigration(std::span<const MemoryUse> uses);
void migrate(std::span<const MemoryUse> uses);

}  // namespace cruller::core
