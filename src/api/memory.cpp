// Calls that take buffers and images alike.

#include <bit>

#include "src/api/enqueue.hpp"
#include "src/api/info.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/memory_operations.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

void* map(const Command& command, cl_map_flags flags, FunctionRef<Box(Queue&)> findBox,
          FunctionRef<void(const Mapping&)> describe) {
  Mapping mapping;
  submit(command, [&](Queue& queue) {
    const Box box = findBox(queue);
    checkMapFlags(flags);
    checkHostAccess(*box.memory, (flags & CL_MAP_READ) != 0, (flags & ~cl_map_flags{CL_MAP_READ}) != 0);
    std::unique_ptr<Operation> operation;
    std::tie(operation, mapping) = mapBox(queue.device(), box, flags);
    return operation;
  });
  mapping.box.memory->addMapping(mapping);
  describe(mapping);
  return std::bit_cast<void*>(mapping.host.start);
}

}  // namespace

cl_int clRetainMemObject(cl_mem memory) { return retain(memory); }

cl_int clReleaseMemObject(cl_mem memory) {
  return release(memory, [](Memory& last) {
    // Commands may hold it, and their end might otherwise go unnoticed for a long time.
    if (last.isAwaited()) last.context().scheduler().abandonAll();
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* notify)(cl_mem, void*), void* userData) {
  return run(memory, [&] {
    Memory& object = get(memory);
    notNull(notify, "the callback");
    object.addDestructorCallback([=] { notify(memory, userData); });
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    Memory& memory = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_MEM_TYPE: return info.value<cl_mem_object_type>(memory.description().type);
      case CL_MEM_FLAGS: return info.value<cl_mem_flags>(memory.flags());
      case CL_MEM_SIZE: return info.value<size_t>(memory.bytes());
      case CL_MEM_HOST_PTR: return info.value<void*>(memory.hostPointer());
      case CL_MEM_MAP_COUNT: return info.value<cl_uint>(memory.mappingCount());
      case CL_MEM_REFERENCE_COUNT: return info.value<cl_uint>(memory.applicationCount());
      case CL_MEM_CONTEXT: return info.value<cl_context>(&memory.context());
      case CL_MEM_ASSOCIATED_MEMOBJECT: return info.value<cl_mem>(memory.parent());
      case CL_MEM_OFFSET: return info.value<size_t>(memory.image() != nullptr ? 0 : memory.offset());
      case CL_MEM_USES_SVM_POINTER:
        return info.flag(memory.context().sharedMemory().find(memory.hostPointer()) != nullptr);
      case CL_MEM_PROPERTIES: return info.list(memory.description().properties);
      default: Info::unknown(query);
    }
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waitCount, const cl_event* waitList, cl_event* event,
                         cl_int* errorCode) {
  return create(queue, errorCode, [&] {
    return map(
        {queue, CL_COMMAND_MAP_BUFFER, waitCount, waitList, event, blocking}, flags,
        [&](Queue& target) { return bufferBox(getBuffer(target, buffer), {offset}, {bytes}); }, [](const Mapping&) {});
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* errorCode) {
  const auto findBox = [&](Queue& target) {
    Memory& object = getImage(target, image);
    notNull(rowPitch, "image_row_pitch");
    if (object.hasSlices()) notNull(slicePitch, "image_slice_pitch");
    return imageBox(object, origin, region);
  };
  const auto describe = [&](const Mapping& mapping) {
    *rowPitch = mapping.host.rowPitch;
    if (slicePitch != nullptr) *slicePitch = mapping.box.memory->hasSlices() ? mapping.host.slicePitch : 0;
  };
  return create(queue, errorCode, [&] {
    return map({queue, CL_COMMAND_MAP_IMAGE, waitCount, waitList, event, blocking}, flags, findBox, describe);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_UNMAP_MEM_OBJECT, waitCount, waitList, event}, [&](Queue& target) {
    Memory& memory = inContext(get(handle), target.context(), "memory object");
    const std::optional<Mapping> mapping = memory.takeMapping(pointer);
    if (!mapping) fail(CL_INVALID_VALUE, "{} is not a current mapping of this object", pointer);
    try {
      return unmap(target.device(), *mapping);
    } catch (...) {
      memory.addMapping(*mapping);
      throw;
    }
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return enqueue({queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, waitCount, waitList, event}, [&](Queue& target) {
    require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "the list of memory objects is empty");
    checkMigrationFlags(flags);
    const std::vector<Memory*> objects = getAll(std::span(handles, count));
    for (Memory* object : objects) inContext(*object, target.context(), "memory object");
    return migrateObjects(target.device(), objects, flags);
  });
}
