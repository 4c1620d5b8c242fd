#pragma once
// Entry points that the OpenCL headers do not declare.

#include <string_view>

#include "src/core/opencl.hpp"
// After the line above, which chooses what the OpenCL headers declare.
#include "cruller/cl_ext.h"

/// A step of a search by `name`: returns the function if that is its exported name.
#define CRULLER_FUNCTION(exported, function) \
  if (name == #exported) return reinterpret_cast<void*>(function);

namespace cruller::api {

cl_int clGetInternalKernelsCRULLER(cl_context context, cl_device_id device, cl_uint capacity,
                                   cl_internal_kernel_cruller* kernels, cl_uint* count);

cl_int clListProgramCRULLER(cl_program program, const char* kernelName, cl_uint form, cl_uint computeCapability,
                            void(CL_CALLBACK* receive)(const char*, void*), void* userData);

/// A function of cl_khr_command_buffer, or null.
void* findCommandBufferFunction(std::string_view name);

}  // namespace cruller::api
