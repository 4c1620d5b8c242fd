#include "src/api/commands.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/external_memory.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/memory_operations.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

cl_mem makeBuffer(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags, size_t bytes,
                  void* hostPointer) {
  Context& context = get(handle);
  const MemoryProperties properties = readMemoryProperties(context, list, flags);
  Memory::Description description{CL_MEM_OBJECT_BUFFER, checkFlags(flags), bytes, std::nullopt, properties.list};
  require(bytes != 0 && bytes <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "a buffer must have from 1 to {} bytes, not {}", context.maxAllocationBytes(), bytes);
  checkHostPointer(flags, hostPointer);
  if (properties.dmaBuf) return importDmaBuf(context, properties, std::move(description));
  if (const BlockPool::Lease shared =
          (flags & CL_MEM_USE_HOST_PTR) != 0 ? context.sharedMemory().find(hostPointer) : nullptr) {
    require(static_cast<std::byte*>(hostPointer) + bytes <= shared->host + shared->bytes, CL_INVALID_BUFFER_SIZE,
            "the buffer is larger than its shared allocation");
  }
  return std::make_shared<Memory>(context, std::move(description),
                                  transfer::Surface{reinterpret_cast<uint64_t>(hostPointer)})
      ->retain();
}

transfer::Extent readExtent(const size_t* region) {
  const Size3 size = readSize3(region, "the region");
  return {size[0], size[1], size[2]};
}

transfer::Surface surfaceOf(uint64_t start, const Rect& rect, const transfer::Extent& extent) {
  const transfer::Surface surface =
      rectSurface(start, &notNull(rect.origin, "an origin"), rect.rowPitch, rect.slicePitch, extent);
  require(surface.slicePitch % surface.rowPitch == 0, CL_INVALID_VALUE,
          "the slice pitch {} is not a multiple of the row pitch {}", surface.slicePitch, surface.rowPitch);
  return surface;
}

OperationPtr transferRange(Queue& queue, cl_mem handle, size_t offset, size_t bytes, const void* host, bool isUpload) {
  Memory& buffer = getBuffer(queue, handle);
  requireData(host, "the host pointer");
  checkHostAccess(buffer, !isUpload, isUpload);
  if (bytes == 0 && offset <= buffer.bytes()) return makeMarker(queue.device());
  return transferBox(queue.device(), bufferBox(buffer, {offset}, {bytes}), {reinterpret_cast<uint64_t>(host)},
                     isUpload);
}

OperationPtr transferRect(Queue& queue, cl_mem handle, const Rect& inBuffer, const Rect& onHost, const size_t* region,
                          const void* host, bool isUpload) {
  Memory& buffer = getBuffer(queue, handle);
  requireData(host, "the host pointer");
  const transfer::Extent extent = readExtent(region);
  const Box box = bufferBox(buffer, surfaceOf(0, inBuffer, extent), extent);
  const transfer::Surface hostSurface = surfaceOf(reinterpret_cast<uint64_t>(host), onHost, extent);
  checkHostAccess(buffer, !isUpload, isUpload);
  return transferBox(queue.device(), box, checkHostRange(hostSurface, extent), isUpload);
}

}  // namespace

OperationPtr api::copyBuffer(Queue& queue, cl_mem source, cl_mem destination, size_t sourceOffset,
                             size_t destinationOffset, size_t bytes) {
  Memory& from = getBuffer(queue, source);
  Memory& to = getBuffer(queue, destination);
  if (bytes == 0 && sourceOffset <= from.bytes() && destinationOffset <= to.bytes()) return makeMarker(queue.device());
  return checkedCopy(queue, bufferBox(to, {destinationOffset}, {bytes}), bufferBox(from, {sourceOffset}, {bytes}));
}

OperationPtr api::copyBufferRect(Queue& queue, cl_mem source, cl_mem destination, const Rect& from, const Rect& to,
                                 const size_t* region) {
  Memory& sourceBuffer = getBuffer(queue, source);
  Memory& destinationBuffer = getBuffer(queue, destination);
  const transfer::Extent extent = readExtent(region);
  const Box read = bufferBox(sourceBuffer, surfaceOf(0, from, extent), extent);
  const Box written = bufferBox(destinationBuffer, surfaceOf(0, to, extent), extent);
  require(source != destination || read.surface.rowPitch == written.surface.rowPitch ||
              read.surface.slicePitch == written.surface.slicePitch,
          CL_INVALID_VALUE, "a copy within one buffer cannot change both pitches");
  return checkedCopy(queue, written, read);
}

OperationPtr api::fillBuffer(Queue& queue, cl_mem buffer, const void* pattern, size_t patternBytes, size_t offset,
                             size_t bytes) {
  Memory& target = getBuffer(queue, buffer);
  checkPattern(pattern, patternBytes, offset, bytes);
  if (bytes == 0 && offset <= target.bytes()) return makeMarker(queue.device());
  return fillBox(queue.device(), bufferBox(target, {offset}, {bytes}),
                 {static_cast<const std::byte*>(pattern), patternBytes});
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* hostPointer, cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeBuffer(context, nullptr, flags, bytes, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t bytes, void* hostPointer, cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeBuffer(context, properties, flags, bytes, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* details,
                         cl_int* errorCode) {
  return create(buffer, errorCode, [&] {
    Memory& parent = get(buffer);
    require(parent.image() == nullptr && parent.parent() == nullptr, CL_INVALID_MEM_OBJECT,
            "only a whole buffer can have sub-buffers");
    const cl_mem_flags inherited = inheritFlags(flags, parent);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{:#x} is not a way to make a sub-buffer", type);
    const auto [origin, bytes] = notNull(static_cast<const cl_buffer_region*>(details), "the region");
    require(bytes != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    bufferBox(parent, {origin}, {bytes});
    require(origin % limits::kBaseAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {} is not a multiple of {}", origin, limits::kBaseAlignment);
    return std::make_shared<Memory>(
               parent, Memory::Description{CL_MEM_OBJECT_BUFFER, inherited, bytes, std::nullopt, {}}, origin)
        ->retain();
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void* host, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_READ_BUFFER, waitCount, waitList, event, blocking},
                 [&](Queue& target) { return transferRange(target, buffer, offset, bytes, host, false); });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void* host, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_WRITE_BUFFER, waitCount, waitList, event, blocking},
                 [&](Queue& target) { return transferRange(target, buffer, offset, bytes, host, true); });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* host,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_READ_BUFFER_RECT, waitCount, waitList, event, blocking}, [&](Queue& target) {
    return transferRect(target, buffer, {bufferOrigin, bufferRowPitch, bufferSlicePitch},
                        {hostOrigin, hostRowPitch, hostSlicePitch}, region, host, false);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, const void* host,
                                cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_WRITE_BUFFER_RECT, waitCount, waitList, event, blocking}, [&](Queue& target) {
    return transferRect(target, buffer, {bufferOrigin, bufferRowPitch, bufferSlicePitch},
                        {hostOrigin, hostRowPitch, hostSlicePitch}, region, host, true);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t sourceOffset,
                           size_t destinationOffset, size_t bytes, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_BUFFER, waitCount, waitList, event}, [&](Queue& target) {
    return copyBuffer(target, source, destination, sourceOffset, destinationOffset, bytes);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                               const size_t* destinationOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t destinationRowPitch, size_t destinationSlicePitch,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_BUFFER_RECT, waitCount, waitList, event}, [&](Queue& target) {
    return copyBufferRect(target, source, destination, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                          {destinationOrigin, destinationRowPitch, destinationSlicePitch}, region);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_FILL_BUFFER, waitCount, waitList, event},
                 [&](Queue& target) { return fillBuffer(target, buffer, pattern, patternBytes, offset, bytes); });
}
