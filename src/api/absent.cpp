// The entry points of optional features that no device has, with the answers that the specification gives them.

#include "src/api/devices.hpp"

using namespace cruller;
using namespace cruller::api;

cl_mem clCreatePipe(cl_context context, cl_mem_flags /*flags*/, cl_uint /*packetBytes*/, cl_uint /*maxPackets*/,
                    const cl_pipe_properties* /*properties*/, cl_int* errorCode) {
  return create(context, errorCode, [&]() -> cl_mem {
    get(context);
    fail(CL_INVALID_OPERATION, "pipes are not supported");
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info /*query*/, size_t /*capacity*/, void* /*answer*/, size_t* /*size*/) {
  return run(pipe, [] { fail(CL_INVALID_MEM_OBJECT, "pipes are not supported"); });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue /*queue*/) {
  return run(context, [&] {
    getDeviceOf(get(context), device);
    fail(CL_INVALID_OPERATION, "queues on the device are not supported");
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* errorCode) {
  return create(context, errorCode, [&]() -> cl_program {
    const Context& owner = get(context);
    for (cl_device_id device : listOf(devices, count, "devices")) getDeviceOf(owner, device);
    fail(CL_INVALID_VALUE, "no device has built-in kernels");
  });
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK* /*notify*/)(cl_program, void*),
                                   void* /*userData*/) {
  return run(program, [&] {
    get(program);
    fail(CL_INVALID_OPERATION, "program-scope destructors are not supported");
  });
}
