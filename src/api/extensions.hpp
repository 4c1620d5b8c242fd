#pragma once
// Entry points that the OpenCL headers do not declare.

#include "src/core/opencl.hpp"
// After the line above, which chooses what the OpenCL headers declare.
#include "cruller/cl_ext.h"

namespace cruller::api {

cl_int clGetInternalKernelsCRULLER(cl_context context, cl_device_id device, cl_uint capacity, cl_internal_kernel_cruller* kernels, cl_uint* count);

}  // namespace cruller::api
