#include "src/api/devices.hpp"
#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

cl_command_queue makeQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                           std::vector<cl_queue_properties> list) {
  Device& target = getDeviceOf(get(context), device);
  constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  require((flags & ~(Queue::kSupportedProperties | kOnDevice)) == 0, CL_INVALID_VALUE,
          "{:#x} holds unknown queue properties", flags);
  const bool isWellFormed = (flags & CL_QUEUE_ON_DEVICE) != 0 && (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  require((flags & kOnDevice) == 0, isWellFormed ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE,
          "queues on the device are not supported");
  return std::make_shared<Queue>(get(context), target, flags, std::move(list))->retain();
}

}  // namespace

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* errorCode) {
  return create(context, errorCode, [&] {
    cl_command_queue_properties flags = 0;
    bool hasSize = false;
    std::vector<cl_queue_properties> list =
        readProperties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
          require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE,
                  "queue property {:#x} is not supported", name);
          if (name == CL_QUEUE_PROPERTIES) flags = value;
          hasSize |= name == CL_QUEUE_SIZE;
        });
    require(!hasSize || (flags & CL_QUEUE_ON_DEVICE) != 0, CL_INVALID_VALUE,
            "CL_QUEUE_SIZE is only for queues on the device");
    return makeQueue(context, device, flags, std::move(list));
  });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeQueue(context, device, flags, {}); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retain(queue); }

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return release(queue, [](Queue& last) { last.context().scheduler().abandon(last); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info query, size_t capacity, void* answer,
                             size_t* size) {
  return run(handle, [&] {
    const Queue& queue = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_QUEUE_CONTEXT: return info.value<cl_context>(&queue.context());
      case CL_QUEUE_DEVICE: return info.value<cl_device_id>(&queue.device());
      case CL_QUEUE_REFERENCE_COUNT: return info.value<cl_uint>(queue.applicationCount());
      case CL_QUEUE_PROPERTIES: return info.value<cl_command_queue_properties>(queue.properties());
      case CL_QUEUE_PROPERTIES_ARRAY: return info.list(queue.propertyList());
      case CL_QUEUE_DEVICE_DEFAULT: return info.value<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
      default: Info::unknown(query);
    }
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties /*flags*/, cl_bool /*enable*/,
                                 cl_command_queue_properties* /*old*/) {
  return run(queue, [&] {
    get(queue);
    fail(CL_INVALID_OPERATION, "a queue's properties cannot change after OpenCL 1.0");
  });
}

// Commands are handed to their device as soon as they are ready.
cl_int clFlush(cl_command_queue queue) {
  return run(queue, [&] { get(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return run(queue, [&] { get(queue).context().scheduler().finish(get(queue)); });
}
