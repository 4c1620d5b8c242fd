#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;
using compiler::ArgumentInfo;

namespace {

/// A null device means the only one that the kernel has.
Device& deviceOf(const Kernel& kernel, cl_device_id handle) {
  const std::vector<Device*>& devices = kernel.program().devices();
  Device& device = handle == nullptr && devices.size() == 1 ? *devices.front() : get(handle);
  require(kernel.runsOn(device), CL_INVALID_DEVICE, "the kernel has not been built for this device");
  return device;
}

/// Every kernel can have the device's largest group: one that wants many registers is compiled again with fewer.
size_t maxGroupSize(const Device& device, const compiler::KernelInfo& kernel) {
  const size_t required = volume(kernel.requiredGroupSize);
  return required != 0 ? std::min(required, device.capabilities().maxGroupSize) : device.capabilities().maxGroupSize;
}

cl_kernel_arg_address_qualifier addressQualifier(const ArgumentInfo& argument) {
  switch (argument.kind) {
    case ArgumentInfo::Kind::Global:
    case ArgumentInfo::Kind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentInfo::Kind::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentInfo::Kind::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(const ArgumentInfo& argument) {
  switch (argument.access) {
    case ArgumentInfo::Access::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case ArgumentInfo::Access::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case ArgumentInfo::Access::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

std::span<const size_t> readSizes(const void* input, size_t bytes, size_t most) {
  require(input != nullptr && bytes != 0 && bytes % sizeof(size_t) == 0 && bytes <= most * sizeof(size_t),
          CL_INVALID_VALUE, "the input must be from 1 to {} sizes", most);
  return {static_cast<const size_t*>(input), bytes / sizeof(size_t)};
}

}  // namespace

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Kernel& kernel = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_KERNEL_FUNCTION_NAME: return info.text(kernel.info().name);
      case CL_KERNEL_NUM_ARGS: return info.value<cl_uint>(kernel.info().arguments.size());
      case CL_KERNEL_REFERENCE_COUNT: return info.value<cl_uint>(kernel.applicationCount());
      case CL_KERNEL_CONTEXT: return info.value<cl_context>(&kernel.context());
      case CL_KERNEL_PROGRAM: return info.value<cl_program>(&kernel.program());
      case CL_KERNEL_ATTRIBUTES:
        return info.text(kernel.program().origin() == Program::Origin::Source ? kernel.info().attributes : "");
      default: Info::unknown(query);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t capacity, void* answer,
                          size_t* size) {
  return run(handle, [&] {
    const std::vector<ArgumentInfo>& arguments = get(handle).info().arguments;
    require(index < arguments.size(), CL_INVALID_ARG_INDEX, "the kernel has {} arguments, so {} is not one",
            arguments.size(), index);
    const ArgumentInfo& argument = arguments[index];
    require(get(handle).info().describesArguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return info.value<cl_kernel_arg_address_qualifier>(addressQualifier(argument));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return info.value<cl_kernel_arg_access_qualifier>(accessQualifier(argument));
      case CL_KERNEL_ARG_TYPE_NAME: return info.text(argument.typeName);
      case CL_KERNEL_ARG_NAME: return info.text(argument.name);
      case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return info.value<cl_kernel_arg_type_qualifier>((argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                                                        (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                                                        (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
      default: Info::unknown(query);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle, cl_kernel_work_group_info query,
                                size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Kernel& kernel = get(handle);
    const Device& device = deviceOf(kernel, deviceHandle);
    const compiler::KernelInfo& built = kernel.infoOn(device);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_KERNEL_WORK_GROUP_SIZE: return info.value<size_t>(maxGroupSize(device, built));
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return info.list(built.requiredGroupSize);
      case CL_KERNEL_LOCAL_MEM_SIZE: return info.value<cl_ulong>(kernel.localMemoryBytes(device));
      case CL_KERNEL_PRIVATE_MEM_SIZE: return info.value<cl_ulong>(built.privateMemoryBytes);
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info.value<size_t>(device.capabilities().groupSizeMultiple);
      default: Info::unknown(query);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id deviceHandle, cl_kernel_sub_group_info query,
                               size_t inputBytes, const void* input, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Device& device = deviceOf(get(handle), deviceHandle);
    const compiler::KernelInfo& built = get(handle).infoOn(device);
    const size_t lanes = device.subGroupSize();
    const auto groupSize = [&] {
      Size3 local{1, 1, 1};
      std::ranges::copy(readSizes(input, inputBytes, 3), local.begin());
      return volume(local);
    };
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return info.value<size_t>(std::min(groupSize(), lanes));
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return info.value<size_t>(divideUp(groupSize(), lanes));
      case CL_KERNEL_MAX_NUM_SUB_GROUPS: return info.value<size_t>(divideUp(maxGroupSize(device, built), lanes));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return info.value<size_t>(built.requiredSubGroupCount);
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const size_t wanted = readSizes(input, inputBytes, 1)[0];
        Size3 local = built.requiredGroupSize[0] != 0 ? built.requiredGroupSize
                                                      : Size3{(Saturating(wanted) * lanes).value(), 1, 1};
        if (divideUp(volume(local), lanes) != wanted || volume(local) > maxGroupSize(device, built)) local = {};
        return info.list(
            std::span(local).first(answer == nullptr ? 3 : std::clamp<size_t>(capacity / sizeof(size_t), 1, 3)));
      }
      default: Info::unknown(query);
    }
  });
}
