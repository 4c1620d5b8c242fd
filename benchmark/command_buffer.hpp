#pragma once

#include "benchmark/target.hpp"

namespace cruller::bench {

/// A command buffer of cl_khr_command_buffer whose commands run in the order recorded. Calls throw cl::Error.
/// The class in opencl.hpp keeps one platform's entry points for the whole process, and so cannot compare platforms.
class CommandBuffer {
 public:
  explicit CommandBuffer(const cl::CommandQueue& queue)
      : platform_(cl::Platform(queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_PLATFORM>())()) {
    cl_int status = CL_SUCCESS;
    handle_ = find<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR")(1, &queue(), nullptr, &status);
    if (status != CL_SUCCESS) throw cl::Error(status, "clCreateCommandBufferKHR");
  }
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;
  ~CommandBuffer() { find<clReleaseCommandBufferKHR_fn>("clReleaseCommandBufferKHR")(handle_); }

  void launch(const cl::Kernel& kernel, size_t items) {
    call<clCommandNDRangeKernelKHR_fn>("clCommandNDRangeKernelKHR", handle_, nullptr, nullptr, kernel(), 1, nullptr,
                                       &items, nullptr, 0, nullptr, nullptr, nullptr);
  }
  void copy(const cl::Buffer& from, const cl::Buffer& to, size_t bytes) {
    // Headers from before revision 0.9.5 lack the properties.
    using Copy =
        cl_int (*)(cl_command_buffer_khr, cl_command_queue, const cl_properties*, cl_mem, cl_mem, size_t, size_t,
                   size_t, cl_uint, const cl_sync_point_khr*, cl_sync_point_khr*, cl_mutable_command_khr*);
    call<Copy>("clCommandCopyBufferKHR", handle_, nullptr, nullptr, from(), to(), 0, 0, bytes, 0, nullptr, nullptr,
               nullptr);
  }
  void finalize() { call<clFinalizeCommandBufferKHR_fn>("clFinalizeCommandBufferKHR", handle_); }
  void enqueue() {
    call<clEnqueueCommandBufferKHR_fn>("clEnqueueCommandBufferKHR", 0, nullptr, handle_, 0, nullptr, nullptr);
  }

 private:
  template <typename Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform_, name));
  }

  template <typename Function, typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const cl_int status = find<Function>(name)(arguments...); status != CL_SUCCESS) throw cl::Error(status, name);
  }

  cl_platform_id platform_;
  cl_command_buffer_khr handle_ = nullptr;
};

}  // namespace cruller::bench
