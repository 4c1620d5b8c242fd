#pragma once
// Entry points that the OpenCL headers do not declare.

#include <string_view>

#include "src/core/opencl.hpp"
// After the line above, which chooses what the OpenCL headers declare.
#include "cruller/cl_ext.h"

namespace cruller::api {

cl_int clGetInternalKernelsCRULLER(cl_context context, cl_device_id device, cl_uint capacity,
                                   cl_internal_kernel_cruller* kernels, cl_uint* count);

/// A function of cl_khr_command_buffer, or null.
void* findCommandBufferFunction(std::string_view name);

}  // namespace cruller::api
