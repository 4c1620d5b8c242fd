#include <cstring>

#include "src/api/commands.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/memory_checks.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

Range readRange(cl_uint dimensions, const size_t* offset, const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not {}",
          dimensions);
  Range range;
  range.dimensions = dimensions;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    // No size means an empty range, since OpenCL 2.1.
    range.global[axis] = global != nullptr ? global[axis] : 0;
    range.offset[axis] = offset != nullptr ? offset[axis] : 0;
    require(range.offset[axis] <= SIZE_MAX - range.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "the offset and the size overflow in dimension {}", axis);
  }
  require(!Saturating(volume(range.global)).overflowed(), CL_INVALID_GLOBAL_WORK_SIZE,
          "the range has more work-items than a size_t can count");
  return range;
}

void checkLocalSize(const Device& device, const compiler::KernelInfo& kernel, const Range& range) {
  const backend::Capabilities& capabilities = device.capabilities();
  const Size3& local = range.local;
  const Size3& required = kernel.requiredGroupSize;
  require(required[0] == 0 || local == required, CL_INVALID_WORK_GROUP_SIZE, "kernel '{}' requires groups of {}x{}x{}",
          kernel.name, required[0], required[1], required[2]);
  for (size_t axis = 0; axis < 3; ++axis) {
    require(local[axis] <= capabilities.maxGroupExtent[axis], CL_INVALID_WORK_ITEM_SIZE,
            "a group may be at most {} wide in dimension {}, not {}", capabilities.maxGroupExtent[axis], axis,
            local[axis]);
  }
  require(volume(local) != 0 && volume(local) <= capabilities.maxGroupSize, CL_INVALID_WORK_GROUP_SIZE,
          "a group must have from 1 to {} work-items, not {}", capabilities.maxGroupSize, volume(local));
  require(kernel.requiredSubGroupCount == 0 ||
              kernel.requiredSubGroupCount == divideUp(volume(local), device.subGroupSize()),
          CL_INVALID_WORK_GROUP_SIZE, "kernel '{}' requires {} sub-groups in a group", kernel.name,
          kernel.requiredSubGroupCount);
  for (size_t axis = 0; axis < 3 && kernel.needsUniformGroups; ++axis) {
    require(range.global[axis] % local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "the local size {} does not divide the global size {} in dimension {}", local[axis], range.global[axis],
            axis);
  }
}

}  // namespace

OperationPtr api::launchKernel(Queue& queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                               const size_t* global, const size_t* local) {
  Kernel& kernel = inContext(get(handle), queue.context(), "kernel");
  const compiler::KernelInfo& info = kernel.infoOn(queue.device());
  Range range = readRange(dimensions, offset, global);
  range.isLocalSizeGiven = local != nullptr;
  if (local != nullptr) {
    std::copy_n(local, dimensions, range.local.begin());
  } else {
    range.local = chooseLocalSize(queue.device(), info, range.global);
  }
  require(info.requiredSubGroupSize == 0 || info.requiredSubGroupSize == queue.device().subGroupSize(),
          CL_INVALID_WORK_GROUP_SIZE, "kernel '{}' requires sub-groups of {}, but the device has {}", info.name,
          info.requiredSubGroupSize, queue.device().subGroupSize());
  const bool isImposed = local != nullptr || info.requiredGroupSize[0] != 0 || info.requiredSubGroupCount != 0;
  if (volume(range.global) != 0 && isImposed) checkLocalSize(queue.device(), info, range);
  return kernel.prepareLaunch(queue.device(), range);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return enqueue({queue, CL_COMMAND_NDRANGE_KERNEL, waitCount, waitList, event},
                 [&](Queue& target) { return launchKernel(target, kernel, dimensions, offset, global, local); });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
  const size_t one = 1;
  return enqueue({queue, CL_COMMAND_TASK, waitCount, waitList, event},
                 [&](Queue& target) { return launchKernel(target, kernel, 1, nullptr, &one, &one); });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* arguments, size_t bytes,
                             cl_uint bufferCount, const cl_mem* buffers, const void** places, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_NATIVE_KERNEL, waitCount, waitList, event}, [&](Queue& target) {
    Device& device = target.device();
    require(device.capabilities().sharesHostMemory, CL_INVALID_OPERATION, "this device cannot run native kernels");
    notNull(function, "the function");
    const std::span original = listOf(static_cast<const std::byte*>(arguments), bytes, "argument bytes");
    std::vector<std::byte> block(original.begin(), original.end());
    listOf(places, bufferCount, "places for buffers");
    MemoryUses uses;
    for (cl_mem handle : listOf(buffers, bufferCount, "buffers")) {
      Memory& buffer = getBuffer(target, handle);
      const backend::Address address = buffer.addressOn(device);
      const uint64_t offset = reinterpret_cast<uint64_t>(places[uses.size()]) - reinterpret_cast<uint64_t>(arguments);
      require(Saturating(offset) + sizeof address <= bytes, CL_INVALID_VALUE,
              "the place for a buffer lies outside the arguments");
      std::memcpy(&block[offset], &address, sizeof address);
      uses.push_back(buffer.box().use(device, true));
    }
    OperationPtr operation =
        makeOperation(Operation::Placement::Worker,
                      [function, copy = std::move(block)](backend::Stream&) mutable { function(copy.data()); });
    operation->uses = std::move(uses);
    return operation;
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* suggested) {
  return run(queue, [&] {
    const Device& device = get(queue).device();
    const compiler::KernelInfo& info = inContext(get(kernel), get(queue).context(), "kernel").infoOn(device);
    const Range range = readRange(dimensions, offset, global);
    require(volume(range.global) != 0, CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    // The application may pass the answer back, so it has to be one that it could have chosen itself.
    compiler::KernelInfo observing = info;
    observing.observesGroups = true;
    std::copy_n(chooseLocalSize(device, observing, range.global).begin(), dimensions,
                &notNull(suggested, "the place for the answer"));
  });
}
