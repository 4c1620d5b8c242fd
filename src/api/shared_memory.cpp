// Shared virtual memory.

#include <bit>
#include <cstring>

#include "src/api/commands.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/transfers.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

transfer::Surface surfaceAt(const void* pointer, size_t bytes) {
  requireData(pointer, "a shared pointer");
  const transfer::Surface surface{reinterpret_cast<uint64_t>(pointer)};
  return checkHostRange(surface, {bytes});
}

/// The allocation that a range is in, or null if it is ordinary host memory.
BlockPool::Lease allocationOf(Queue& queue, const void* pointer, size_t bytes) {
  BlockPool::Lease block = queue.context().sharedMemory().find(pointer);
  require(!block || surfaceAt(pointer, bytes).end({bytes}) <= block->address + block->bytes, CL_INVALID_VALUE,
          "the range leaves its shared allocation");
  return block;
}

}  // namespace

OperationPtr api::copyShared(Queue& queue, void* destination, const void* source, size_t bytes) {
  const transfer::Copy copy{surfaceAt(destination, bytes), surfaceAt(source, bytes), {bytes}};
  if (bytes == 0) return makeMarker(queue.device());
  require(!overlaps(copy), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  const bool toShared = allocationOf(queue, destination, bytes) != nullptr;
  const bool fromShared = allocationOf(queue, source, bytes) != nullptr;
  if (toShared && fromShared)
    return makeCopy(queue.context(), queue.device(), copy, transfer::Side::Buffer, transfer::Side::Buffer);
  if (toShared || fromShared) return makeHostTransfer(queue.context(), queue.device(), {copy, toShared});
  return makeOperation(Operation::Placement::Worker, [copy](backend::Stream&) { copyOnHost(copy); });
}

OperationPtr api::fillShared(Queue& queue, void* destination, const void* pattern, size_t patternBytes, size_t bytes) {
  const transfer::Surface surface = surfaceAt(destination, bytes);
  checkPattern(pattern, patternBytes, surface.start, bytes);
  if (bytes == 0) return makeMarker(queue.device());
  require(allocationOf(queue, destination, bytes) || queue.device().capabilities().sharesHostMemory, CL_INVALID_VALUE,
          "the pointer is not from clSVMAlloc");
  return makeFill(queue.context(), queue.device(), surface, {bytes}, transfer::Side::Buffer,
                  {static_cast<const std::byte*>(pattern), patternBytes});
}

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  return create(handle, nullptr, [&] {
    Context& context = get(handle);
    const cl_svm_mem_flags fineGrained = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    require((flags & ~(kKernelAccessFlags | fineGrained)) == 0 && fineGrained != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
            "{:#x} is not a valid set of flags", flags);
    checkFlags(flags & kKernelAccessFlags);
    require(bytes != 0 && bytes <= context.maxAllocationBytes(), CL_INVALID_VALUE,
            "the size must be from 1 to {} bytes", context.maxAllocationBytes());
    require(alignment == 0 || (std::has_single_bit(alignment) && alignment <= limits::kBaseAlignment), CL_INVALID_VALUE,
            "the alignment must be a power of two up to {}", limits::kBaseAlignment);
    // The host can use a discrete device's shared memory, but not the other way round.
    Device* owner = *std::ranges::min_element(context.memoryOwners(), {},
                                              [](Device* device) { return device->capabilities().sharesHostMemory; });
    require(fineGrained == 0 || owner->capabilities().sharesHostMemory, CL_INVALID_VALUE,
            "{} has only coarse-grained sharing", owner->capabilities().name);
    void* pointer = context.sharedMemory().allocate(*owner, bytes);
    require(pointer != nullptr, CL_OUT_OF_RESOURCES, "there is no room for another {} bytes", bytes);
    return pointer;
  });
}

void clSVMFree(cl_context context, void* pointer) {
  run(context, [&] { get(context).sharedMemory().free(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers,
                        void(CL_CALLBACK* free)(cl_command_queue, cl_uint, void**, void*), void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_FREE, waitCount, waitList, event}, [&](Queue& target) {
    const std::span listed = listOf(pointers, count, "pointers");
    return makeOperation(
        Operation::Placement::Worker,
        [&target, free, userData, copy = std::vector(listed.begin(), listed.end())](backend::Stream&) mutable {
          if (free != nullptr) {
            free(&target, copy.size(), copy.data(), userData);
          } else {
            for (void* pointer : copy) target.context().sharedMemory().free(pointer);
          }
        });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* destination, const void* source, size_t bytes,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_MEMCPY, waitCount, waitList, event, blocking},
                 [&](Queue& target) { return copyShared(target, destination, source, bytes); });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* destination, const void* pattern, size_t patternBytes,
                           size_t bytes, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_MEMFILL, waitCount, waitList, event},
                 [&](Queue& target) { return fillShared(target, destination, pattern, patternBytes, bytes); });
}

// Shared pages move to whoever touches them, so mapping and migrating only have to keep their place in the queue.

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t bytes,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_MAP, waitCount, waitList, event, blocking}, [&](Queue& target) {
    requireData(pointer, "the shared pointer");
    require(bytes != 0, CL_INVALID_VALUE, "the range is empty");
    checkMapFlags(flags);
    allocationOf(target, pointer, bytes);
    return makeMarker(target.device());
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_UNMAP, waitCount, waitList, event}, [&](Queue& target) {
    requireData(pointer, "the shared pointer");
    return makeMarker(target.device());
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return enqueue({queue, CL_COMMAND_SVM_MIGRATE_MEM, waitCount, waitList, event}, [&](Queue& target) {
    require(count > 0 && pointers != nullptr, CL_INVALID_VALUE, "the list of pointers is empty");
    checkMigrationFlags(flags);
    for (cl_uint index = 0; index < count; ++index) {
      require(allocationOf(target, pointers[index], sizes != nullptr ? sizes[index] : 0) != nullptr, CL_INVALID_VALUE,
              "pointer {} is not from clSVMAlloc", index);
    }
    return makeMarker(target.device());
  });
}
