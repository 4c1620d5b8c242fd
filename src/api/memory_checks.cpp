#include "src/api/memory_checks.hpp"

#include <bit>

#include "src/core/memory_operations.hpp"

namespace cruller::api {
namespace {

// User space ends here on every 64-bit Linux.
constexpr uint64_t kAddressLimit = uint64_t{1} << 57;

bool hasAtMostOne(cl_mem_flags flags, cl_mem_flags group) { return std::popcount(flags & group) <= 1; }

}  // namespace

cl_mem_flags checkFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccessFlags | kHostPointerFlags | kHostAccessFlags)) == 0, CL_INVALID_VALUE,
          "{:#x} holds unknown memory flags", flags);
  require(hasAtMostOne(flags, kKernelAccessFlags) && hasAtMostOne(flags, kHostAccessFlags), CL_INVALID_VALUE,
          "the flags {:#x} ask for two kinds of access", flags);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || hasAtMostOne(flags, kHostPointerFlags), CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
  return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

void checkHostPointer(cl_mem_flags flags, const void* hostPointer) {
  const bool wantsPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(wantsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "host_ptr must be given exactly when the flags say to use or copy it");
}

cl_mem_flags inheritFlags(cl_mem_flags flags, const Memory& parent) {
  checkFlags(flags);
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE, "the host pointer flags come from the parent object");
  for (const cl_mem_flags group : {kKernelAccessFlags, kHostAccessFlags}) {
    const cl_mem_flags allowed = parent.flags() & group;
    const cl_mem_flags asked = flags & group;
    require(asked == 0 || asked == allowed || allowed == 0 || allowed == CL_MEM_READ_WRITE ||
                asked == CL_MEM_HOST_NO_ACCESS,
            CL_INVALID_VALUE, "the flags {:#x} ask for access that the parent's {:#x} rule out", flags, parent.flags());
    if (asked == 0) flags |= allowed;
  }
  return flags | (parent.flags() & kHostPointerFlags);
}

Memory& getBuffer(const Queue& queue, cl_mem handle) {
  require(get(handle).image() == nullptr, CL_INVALID_MEM_OBJECT, "an image was given where a buffer belongs");
  return inContext(get(handle), queue.context(), "buffer");
}

Memory& getImage(const Queue& queue, cl_mem handle) {
  require(get(handle).image() != nullptr, CL_INVALID_MEM_OBJECT, "a buffer was given where an image belongs");
  return inContext(get(handle), queue.context(), "image");
}

void checkHostAccess(const Memory& memory, bool reads, bool writes) {
  const cl_mem_flags forbidding =
      CL_MEM_HOST_NO_ACCESS | (reads ? CL_MEM_HOST_WRITE_ONLY : 0) | (writes ? CL_MEM_HOST_READ_ONLY : 0);
  require((memory.flags() & forbidding) == 0, CL_INVALID_OPERATION,
          "the object's flags forbid this access by the host");
}

void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
          CL_INVALID_VALUE, "{:#x} is not a valid set of map flags", flags);
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~kKnown) == 0, CL_INVALID_VALUE, "{:#x} holds unknown migration flags", flags);
}

void checkPattern(const void* pattern, size_t patternBytes, uint64_t start, size_t bytes) {
  requireData(pattern, "the pattern");
  require(std::has_single_bit(patternBytes) && patternBytes <= transfer::kPatternPeriod, CL_INVALID_VALUE,
          "the pattern's size must be a power of two up to 128, not {}", patternBytes);
  require(start % patternBytes == 0 && bytes % patternBytes == 0, CL_INVALID_VALUE,
          "the start and the size must be multiples of the pattern's {} bytes", patternBytes);
}

Size3 readSize3(const size_t* values, std::string_view name) {
  notNull(values, name);
  return {values[0], values[1], values[2]};
}

Box bufferBox(Memory& buffer, const transfer::Surface& surface, const transfer::Extent& extent) {
  require(extent.rowBytes != 0 && extent.rows != 0 && extent.slices != 0, CL_INVALID_VALUE, "the region is empty");
  require(surface.end(extent) <= buffer.bytes(), CL_INVALID_VALUE,
          "the region from byte {} to {} leaves the buffer's {} bytes", surface.start, surface.end(extent),
          buffer.bytes());
  return {&buffer, surface, extent};
}

Box imageBox(Memory& image, const size_t* origin, const size_t* region) {
  const ImageLayout& layout = *image.image();
  Size3 start = readSize3(origin, "the origin");
  Size3 size = readSize3(region, "the region");
  if (image.description().type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(start[1], start[2]);
    std::swap(size[1], size[2]);
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    require(size[axis] != 0 && Saturating(start[axis]) + size[axis] <= layout.size[axis], CL_INVALID_VALUE,
            "the region {}x{}x{} at ({}, {}, {}) is empty or leaves the image", region[0], region[1], region[2],
            origin[0], origin[1], origin[2]);
  }
  return {&image,
          image.box().surface.at({start[0] * layout.pixelBytes, start[1], start[2]}),
          {size[0] * layout.pixelBytes, size[1], size[2]}};
}

transfer::Surface rectSurface(uint64_t start, const size_t* origin, size_t rowPitch, size_t slicePitch,
                              const transfer::Extent& extent) {
  require(extent.rowBytes != 0 && extent.rows != 0 && extent.slices != 0, CL_INVALID_VALUE, "the region is empty");
  if (rowPitch == 0) rowPitch = extent.rowBytes;
  require(rowPitch >= extent.rowBytes, CL_INVALID_VALUE, "the row pitch {} is less than the row's {} bytes", rowPitch,
          extent.rowBytes);
  const Saturating sliceBytes = Saturating(rowPitch) * extent.rows;
  if (slicePitch == 0) slicePitch = sliceBytes.value();
  require(slicePitch >= sliceBytes && !sliceBytes.overflowed(), CL_INVALID_VALUE,
          "the slice pitch {} is less than {} rows of {} bytes", slicePitch, extent.rows, rowPitch);
  return transfer::Surface{start, rowPitch, slicePitch}.at(origin != nullptr ? Size3{origin[0], origin[1], origin[2]}
                                                                             : Size3{});
}

transfer::Surface checkHostRange(const transfer::Surface& surface, const transfer::Extent& extent) {
  require(surface.end(extent) <= kAddressLimit, CL_INVALID_VALUE,
          "the region in host memory runs past the end of the address space");
  return surface;
}

std::unique_ptr<Operation> checkedCopy(Queue& queue, const Box& destination, const Box& source) {
  const auto inStorage = [](const Box& box) { return box.surface.plus(box.memory->offset()); };
  require(&destination.memory->storage() != &source.memory->storage() ||
              !transfer::overlaps({inStorage(destination), inStorage(source), source.extent}),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return copyBox(queue.device(), destination, source);
}

}  // namespace cruller::api
