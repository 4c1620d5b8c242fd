#include "src/api/external_memory.hpp"

#include <bit>
#include <climits>

#include "src/api/devices.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/features.hpp"
#include "src/core/memory_operations.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

std::unique_ptr<Operation> handOver(Queue& queue, cl_uint count, const cl_mem* handles, void (DmaBuf::*step)() const) {
  const std::vector<Memory*> objects = getAll(listOf(handles, count, "memory objects"));
  for (Memory* object : objects) {
    const Import* imported = object->imported();
    require(imported != nullptr, CL_INVALID_MEM_OBJECT, "the memory object was not itself made from a dma-buf");
    require(std::ranges::count(imported->devices, &queue.device()) != 0, CL_INVALID_COMMAND_QUEUE,
            "the dma-buf was not imported for this queue's device");
    inContext(*object, queue.context(), "memory object");
  }
  return synchronizeImports(queue.device(), objects, step);
}

}  // namespace

MemoryProperties api::readMemoryProperties(const Context& context, const cl_mem_properties* list, cl_mem_flags flags) {
  MemoryProperties properties;
  if (list == nullptr) return properties;
  // Not pairs, as other lists are: the devices are written out in place.
  const cl_mem_properties* next = list;
  while (const cl_mem_properties name = *next++) {
    if (name == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR) {
      require(!properties.dmaBuf, CL_INVALID_PROPERTY, "there is more than one dma-buf");
      require(*next <= INT_MAX, CL_INVALID_PROPERTY, "{} is not a file descriptor", static_cast<cl_long>(*next));
      properties.dmaBuf = static_cast<int>(*next++);
    } else {
      require(name == CL_MEM_DEVICE_HANDLE_LIST_KHR, CL_INVALID_PROPERTY, "memory property {:#x} is not supported",
              name);
      require(properties.devices.empty(), CL_INVALID_PROPERTY, "there is more than one list of devices");
      while (const cl_mem_properties device = *next++)
        properties.devices.push_back(&getDeviceOf(context, std::bit_cast<cl_device_id>(device)));
      require(!properties.devices.empty(), CL_INVALID_PROPERTY, "the list of devices is empty");
    }
  }
  properties.list.assign(list, next);
  if (!properties.dmaBuf) {
    require(properties.devices.empty(), CL_INVALID_PROPERTY, "a list of devices needs a dma-buf to go with it");
    return properties;
  }

  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE, "an imported object takes no host pointer flags");
  if (properties.devices.empty()) {
    for (const Ref<Device>& device : context.devices()) properties.devices.push_back(device.get());
  }
  for (const Device* device : properties.devices) {
    require(importsDmaBufs(device->capabilities()), CL_INVALID_DEVICE,
            "{} cannot import a dma-buf; CL_MEM_DEVICE_HANDLE_LIST_KHR must name only devices that can",
            device->capabilities().name);
  }
  return properties;
}

cl_mem api::importDmaBuf(Context& context, const MemoryProperties& properties, Memory::Description description) {
  const int descriptor = *properties.dmaBuf;
  const uint64_t available = DmaBuf::sizeOf(descriptor);
  require(description.bytes <= available, description.image ? CL_INVALID_IMAGE_SIZE : CL_INVALID_BUFFER_SIZE,
          "the object needs {} bytes, but the dma-buf has {}", description.bytes, available);
  auto imported = std::make_unique<Import>(descriptor, description.bytes, properties.devices);
  require(imported->dmaBuf.isWritable() || (description.flags & CL_MEM_READ_ONLY) != 0, CL_INVALID_PROPERTY,
          "the dma-buf was exported read-only, so the flags must include CL_MEM_READ_ONLY");
  cl_mem handle = std::make_shared<Memory>(context, std::move(description), std::move(imported))->retain();
  close(descriptor);
  return handle;
}

cl_int clEnqueueAcquireExternalMemObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                             cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, waitCount, waitList, event},
                 [&](Queue& target) { return handOver(target, count, objects, &DmaBuf::beginAccess); });
}

cl_int clEnqueueReleaseExternalMemObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                             cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, waitCount, waitList, event},
                 [&](Queue& target) { return handOver(target, count, objects, &DmaBuf::endAccess); });
}
