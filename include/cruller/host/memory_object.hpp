#pragma once
// Questions about a cl_mem that buffers, images and kernels all ask.

#include "cruller/host/device.hpp"

namespace cruller::host::detail {

template <typename T>
T memoryInfo(const cl::Memory& memory, cl_mem_info name) {
  require(memory() != nullptr, CL_INVALID_MEM_OBJECT, "the memory object is null");
  return query<T>(clGetMemObjectInfo, memory(), name);
}

inline cl_mem_object_type typeOf(const cl::Memory& memory) {
  return memoryInfo<cl_mem_object_type>(memory, CL_MEM_TYPE);
}

inline bool isImage(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

/// The flags that would make another like it, with no host pointer.
inline cl_mem_flags flagsOf(const cl::Memory& memory) {
  return memoryInfo<cl_mem_flags>(memory, CL_MEM_FLAGS) & ~cl_mem_flags{CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR};
}

/// A driver would crash on another driver's object, rather than refuse it.
void requireReach(const Device& device, const cl::Memory& memory, const auto&... what) {
  require(device.reaches(memory), CL_INVALID_CONTEXT, what..., " belongs to another context");
}

}  // namespace cruller::host::detail
