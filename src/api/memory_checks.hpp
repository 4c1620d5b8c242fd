#pragma once
// Checks on memory objects and their regions, shared by the calls that take them.

#include "src/api/entry.hpp"

namespace cruller::api {

inline constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
inline constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

/// Returns the flags, with the default access if they name none.
cl_mem_flags checkFlags(cl_mem_flags flags);
void checkHostPointer(cl_mem_flags flags, const void* hostPointer);
/// The flags of a sub-buffer or image made from `parent`, which fills in what they leave out.
cl_mem_flags inheritFlags(cl_mem_flags flags, const Memory& parent);

Memory& getBuffer(const Queue& queue, cl_mem handle);
Memory& getImage(const Queue& queue, cl_mem handle);
void checkHostAccess(const Memory& memory, bool reads, bool writes);
void checkMapFlags(cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);
void checkPattern(const void* pattern, size_t patternBytes, uint64_t start, size_t bytes);

Size3 readSize3(const size_t* values, std::string_view name);

/// Checks that a box is not empty and lies inside its buffer.
Box bufferBox(Memory& buffer, const transfer::Surface& surface, const transfer::Extent& extent);
Box imageBox(Memory& image, const size_t* origin, const size_t* region);

/// Pitches of zero mean packed.
transfer::Surface rectSurface(uint64_t start, const size_t* origin, size_t rowPitch, size_t slicePitch,
                              const transfer::Extent& extent);

/// Checks that a box in host memory does not wrap around the address space.
transfer::Surface checkHostRange(const transfer::Surface& surface, const transfer::Extent& extent);

/// Checks that the boxes do not overlap, and copies.
std::unique_ptr<Operation> checkedCopy(Queue& queue, const Box& destination, const Box& source);

}  // namespace cruller::api
