#include <bit>

#include "src/api/devices.hpp"
#include "src/api/extensions.hpp"
#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

std::vector<cl_context_properties> readContextProperties(const cl_context_properties* properties) {
  return readProperties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM) {
      require(std::bit_cast<cl_platform_id>(value) == &Platform::get(), CL_INVALID_PLATFORM,
              "CL_CONTEXT_PLATFORM is not this platform");
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "context property {:#x} is not supported",
              name);
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
              "CL_CONTEXT_INTEROP_USER_SYNC must be a cl_bool");
    }
  });
}

Context::ErrorCallback errorCallback(Notify notify, void* userData) {
  require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE, "there is user data but no callback");
  if (notify == nullptr) return nullptr;
  return [=](const char* message) { notify(message, nullptr, 0, userData); };
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           Notify notify, void* userData, cl_int* errorCode) {
  return create(cl_context{}, errorCode, [&] {
    std::vector<cl_context_properties> copy = readContextProperties(properties);
    require(devices != nullptr && count > 0, CL_INVALID_VALUE, "a context needs at least one device");
    std::vector<Ref<Device>> members;
    for (Device* device : getAll(std::span(devices, count))) {
      if (!std::ranges::contains(members, device->ref())) members.push_back(device->ref());
    }
    return std::make_shared<Context>(std::move(members), std::move(copy), errorCallback(notify, userData))->retain();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                   void* userData, cl_int* errorCode) {
  return create(cl_context{}, errorCode, [&] {
    std::vector<cl_context_properties> copy = readContextProperties(properties);
    Context::ErrorCallback onError = errorCallback(notify, userData);
    return std::make_shared<Context>(devicesOfType(type), std::move(copy), std::move(onError))->retain();
  });
}

cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clReleaseContext(cl_context context) { return release(context); }

cl_int clGetContextInfo(cl_context handle, cl_context_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Context& context = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_CONTEXT_REFERENCE_COUNT: return info.value<cl_uint>(context.applicationCount());
      case CL_CONTEXT_NUM_DEVICES: return info.value<cl_uint>(context.devices().size());
      case CL_CONTEXT_DEVICES: return info.list(handlesOf(context.devices()));
      case CL_CONTEXT_PROPERTIES: return info.list(context.properties());
      default: Info::unknown(query);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* notify)(cl_context, void*),
                                      void* userData) {
  return run(context, [&] {
    DestructorCallbacks& callbacks = get(context).destructorCallbacks();
    notNull(notify, "the callback");
    callbacks.add([=] { notify(context, userData); });
  });
}

cl_int api::clGetInternalKernelsCRULLER(cl_context context, cl_device_id device, cl_uint capacity,
                                        cl_internal_kernel_cruller* kernels, cl_uint* count) {
  return run(context, [&] {
    const InternalKernels& internal = get(context).internalKernels(getDeviceOf(get(context), device));
    std::array<cl_internal_kernel_cruller, transfer::kInternalKernelCount> entries{};
    for (size_t index = 0; index < entries.size(); ++index) {
      const auto which = static_cast<transfer::InternalKernel>(index);
      nameOf(which).copy(entries[index].name, sizeof entries[index].name - 1);
      entries[index].builds = internal.counts(which).builds;
      entries[index].uses = internal.counts(which).uses;
    }
    writeEntries(entries, capacity, kernels, count);
  });
}
