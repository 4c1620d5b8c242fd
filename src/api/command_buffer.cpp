// cl_khr_command_buffer, revision 1.0.0.

#include "src/api/commands.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/extensions.hpp"
#include "src/api/info.hpp"

namespace cruller::api {
namespace {

cl_command_buffer_khr createCommandBuffer(cl_uint count, const cl_command_queue* queues,
                                          const cl_properties* properties, cl_int* errorCode) {
  return create(
      count > 0 && queues != nullptr ? queues[0] : nullptr, errorCode,
      [&] {
        require(count == 1 && queues != nullptr, CL_INVALID_VALUE, "a command buffer takes exactly one queue");
        Queue& queue = get(queues[0]);
        std::vector<cl_properties> list =
            readProperties(properties, CL_INVALID_VALUE, [](cl_properties name, cl_properties flags) {
              require(name == CL_COMMAND_BUFFER_FLAGS_KHR, CL_INVALID_VALUE,
                      "command buffer property {:#x} is not supported", name);
              require(flags == 0, CL_INVALID_PROPERTY, "the flags {:#x} are not supported", flags);
            });
        return std::make_shared<CommandBuffer>(queue, std::move(list))->retain();
      },
      "clCreateCommandBufferKHR");
}

cl_int finalizeCommandBuffer(cl_command_buffer_khr buffer) {
  return run(buffer, [&] { get(buffer).finalize(); }, "clFinalizeCommandBufferKHR");
}
cl_int retainCommandBuffer(cl_command_buffer_khr buffer) { return retain(buffer, "clRetainCommandBufferKHR"); }
cl_int releaseCommandBuffer(cl_command_buffer_khr buffer) {
  return release(buffer, [](CommandBuffer&) {}, "clReleaseCommandBufferKHR");
}

cl_int enqueueCommandBuffer(cl_uint count, cl_command_queue* queues, cl_command_buffer_khr handle, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  return run(
      handle,
      [&] {
        CommandBuffer& buffer = get(handle);
        require(listOf(queues, count, "queues").size() <= 1, CL_INVALID_VALUE,
                "a command buffer takes exactly one queue");
        Queue& queue = count == 1 ? inContext(get(queues[0]), buffer.context(), "queue") : buffer.queue();
        require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
                "the buffer was recorded for another device");
        submit({&queue, CL_COMMAND_COMMAND_BUFFER_KHR, waitCount, waitList, event},
               [&](Queue&) { return buffer.makeReplay(); });
      },
      "clEnqueueCommandBufferKHR");
}

cl_int getCommandBufferInfo(cl_command_buffer_khr handle, cl_uint query, size_t capacity, void* answer, size_t* size) {
  return run(
      handle,
      [&] {
        const CommandBuffer& buffer = get(handle);
        const Info info(capacity, answer, size);
        switch (query) {
          case CL_COMMAND_BUFFER_QUEUES_KHR: return info.value<cl_command_queue>(&buffer.queue());
          case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return info.value<cl_uint>(1);
          case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return info.value<cl_uint>(buffer.applicationCount());
          case CL_COMMAND_BUFFER_STATE_KHR:
            return info.value<cl_uint>(buffer.isFinal() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                                        : CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
          case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return info.list(buffer.properties());
          case CL_COMMAND_BUFFER_CONTEXT_KHR: return info.value<cl_context>(&buffer.context());
          default: Info::unknown(query);
        }
      },
      "clGetCommandBufferInfoKHR");
}

/// Makes the clCommand* entry point for a command: its own parameters lie between those that all of them share.
template <auto kBuild>
struct Recorder;

template <typename... Own, OperationPtr (*kBuild)(Queue&, Own...)>
struct Recorder<kBuild> {
  static cl_int record(cl_command_buffer_khr handle, cl_command_queue queue, const cl_properties* properties,
                       Own... own, cl_uint waitCount, const cl_uint* waitList, cl_uint* syncPoint,
                       void* mutableHandle) {
    return run(
        handle,
        [&] {
          CommandBuffer& buffer = get(handle);
          require(queue == nullptr, CL_INVALID_COMMAND_QUEUE,
                  "commands go to the buffer's own queue, so this one must be null");
          require(properties == nullptr || properties[0] == 0, CL_INVALID_VALUE, "commands have no properties");
          require(mutableHandle == nullptr, CL_INVALID_VALUE, "commands cannot be changed once they are recorded");
          const cl_uint point =
              buffer.record(listOf(waitList, waitCount, "sync points", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
                            [&] { return kBuild(buffer.queue(), own...); });
          if (syncPoint != nullptr) *syncPoint = point;
        },
        "recording a command");
  }
};

OperationPtr barrier(Queue& queue) { return makeMarker(queue.device()); }

OperationPtr copyRect(Queue& queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                      const size_t* destinationOrigin, const size_t* region, size_t sourceRowPitch,
                      size_t sourceSlicePitch, size_t destinationRowPitch, size_t destinationSlicePitch) {
  return copyBufferRect(queue, source, destination, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                        {destinationOrigin, destinationRowPitch, destinationSlicePitch}, region);
}

}  // namespace

void* findCommandBufferFunction(std::string_view name) {
  CRULLER_FUNCTION(clCreateCommandBufferKHR, createCommandBuffer)
  CRULLER_FUNCTION(clFinalizeCommandBufferKHR, finalizeCommandBuffer)
  CRULLER_FUNCTION(clRetainCommandBufferKHR, retainCommandBuffer)
  CRULLER_FUNCTION(clReleaseCommandBufferKHR, releaseCommandBuffer)
  CRULLER_FUNCTION(clEnqueueCommandBufferKHR, enqueueCommandBuffer)
  CRULLER_FUNCTION(clGetCommandBufferInfoKHR, getCommandBufferInfo)
  CRULLER_FUNCTION(clCommandBarrierWithWaitListKHR, Recorder<barrier>::record)
  CRULLER_FUNCTION(clCommandCopyBufferKHR, Recorder<copyBuffer>::record)
  CRULLER_FUNCTION(clCommandCopyBufferRectKHR, Recorder<copyRect>::record)
  CRULLER_FUNCTION(clCommandCopyBufferToImageKHR, Recorder<copyBufferToImage>::record)
  CRULLER_FUNCTION(clCommandCopyImageKHR, Recorder<copyImage>::record)
  CRULLER_FUNCTION(clCommandCopyImageToBufferKHR, Recorder<copyImageToBuffer>::record)
  CRULLER_FUNCTION(clCommandFillBufferKHR, Recorder<fillBuffer>::record)
  CRULLER_FUNCTION(clCommandFillImageKHR, Recorder<fillImage>::record)
  CRULLER_FUNCTION(clCommandNDRangeKernelKHR, Recorder<launchKernel>::record)
  CRULLER_FUNCTION(clCommandSVMMemcpyKHR, Recorder<copyShared>::record)
  CRULLER_FUNCTION(clCommandSVMMemFillKHR, Recorder<fillShared>::record)
  return nullptr;
}

}  // namespace cruller::api
