// How the ICD loader finds the entry points.

#include "src/api/entry.hpp"
#include "src/api/extensions.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

/// For extensions that are not advertised. The loader would call a null entry.
template <typename Result, typename... Parameters>
constexpr void refuse(Result (*&entry)(Parameters...)) {
  entry = [](Parameters... arguments) -> Result {
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* errorCode = std::get<sizeof...(Parameters) - 1>(std::tie(arguments...))) {
        *errorCode = CL_INVALID_OPERATION;
      }
      return nullptr;
    } else {
      return ((void)arguments, ..., CL_INVALID_OPERATION);
    }
  };
}

constexpr cl_icd_dispatch makeDispatchTable() {
  cl_icd_dispatch table{};
#define ENTRY(name) table.name = name;
#define REFUSED(name) refuse(table.name);
  // clang-format off
  ENTRY(clGetPlatformIDs) ENTRY(clGetPlatformInfo) ENTRY(clGetDeviceIDs) ENTRY(clGetDeviceInfo) ENTRY(clCreateContext)
  ENTRY(clCreateContextFromType) ENTRY(clRetainContext) ENTRY(clReleaseContext) ENTRY(clGetContextInfo)
  ENTRY(clCreateCommandQueue) ENTRY(clRetainCommandQueue) ENTRY(clReleaseCommandQueue) ENTRY(clGetCommandQueueInfo)
  ENTRY(clSetCommandQueueProperty) ENTRY(clCreateBuffer) ENTRY(clCreateImage2D) ENTRY(clCreateImage3D)
  ENTRY(clRetainMemObject) ENTRY(clReleaseMemObject) ENTRY(clGetSupportedImageFormats) ENTRY(clGetMemObjectInfo)
  ENTRY(clGetImageInfo) ENTRY(clCreateSampler) ENTRY(clRetainSampler) ENTRY(clReleaseSampler) ENTRY(clGetSamplerInfo)
  ENTRY(clCreateProgramWithSource) ENTRY(clCreateProgramWithBinary) ENTRY(clRetainProgram) ENTRY(clReleaseProgram)
  ENTRY(clBuildProgram) ENTRY(clUnloadCompiler) ENTRY(clGetProgramInfo) ENTRY(clGetProgramBuildInfo)
  ENTRY(clCreateKernel) ENTRY(clCreateKernelsInProgram) ENTRY(clRetainKernel) ENTRY(clReleaseKernel)
  ENTRY(clSetKernelArg) ENTRY(clGetKernelInfo) ENTRY(clGetKernelWorkGroupInfo) ENTRY(clWaitForEvents)
  ENTRY(clGetEventInfo) ENTRY(clRetainEvent) ENTRY(clReleaseEvent) ENTRY(clGetEventProfilingInfo) ENTRY(clFlush)
  ENTRY(clFinish) ENTRY(clEnqueueReadBuffer) ENTRY(clEnqueueWriteBuffer) ENTRY(clEnqueueCopyBuffer)
  ENTRY(clEnqueueReadImage) ENTRY(clEnqueueWriteImage) ENTRY(clEnqueueCopyImage) ENTRY(clEnqueueCopyImageToBuffer)
  ENTRY(clEnqueueCopyBufferToImage) ENTRY(clEnqueueMapBuffer) ENTRY(clEnqueueMapImage) ENTRY(clEnqueueUnmapMemObject)
  ENTRY(clEnqueueNDRangeKernel) ENTRY(clEnqueueTask) ENTRY(clEnqueueNativeKernel) ENTRY(clEnqueueMarker)
  ENTRY(clEnqueueWaitForEvents) ENTRY(clEnqueueBarrier) ENTRY(clGetExtensionFunctionAddress) ENTRY(clSetEventCallback)
  ENTRY(clCreateSubBuffer) ENTRY(clSetMemObjectDestructorCallback) ENTRY(clCreateUserEvent)
  ENTRY(clSetUserEventStatus) ENTRY(clEnqueueReadBufferRect) ENTRY(clEnqueueWriteBufferRect)
  ENTRY(clEnqueueCopyBufferRect) ENTRY(clCreateSubDevices) ENTRY(clRetainDevice) ENTRY(clReleaseDevice)
  ENTRY(clCreateImage) ENTRY(clCreateProgramWithBuiltInKernels) ENTRY(clCompileProgram) ENTRY(clLinkProgram)
  ENTRY(clUnloadPlatformCompiler) ENTRY(clGetKernelArgInfo) ENTRY(clEnqueueFillBuffer) ENTRY(clEnqueueFillImage)
  ENTRY(clEnqueueMigrateMemObjects) ENTRY(clEnqueueMarkerWithWaitList) ENTRY(clEnqueueBarrierWithWaitList)
  ENTRY(clGetExtensionFunctionAddressForPlatform) ENTRY(clCreateCommandQueueWithProperties) ENTRY(clCreatePipe)
  ENTRY(clGetPipeInfo) ENTRY(clSVMAlloc) ENTRY(clSVMFree) ENTRY(clEnqueueSVMFree) ENTRY(clEnqueueSVMMemcpy)
  ENTRY(clEnqueueSVMMemFill) ENTRY(clEnqueueSVMMap) ENTRY(clEnqueueSVMUnmap) ENTRY(clCreateSamplerWithProperties)
  ENTRY(clSetKernelArgSVMPointer) ENTRY(clSetKernelExecInfo) ENTRY(clCloneKernel) ENTRY(clCreateProgramWithIL)
  ENTRY(clEnqueueSVMMigrateMem) ENTRY(clGetDeviceAndHostTimer) ENTRY(clGetHostTimer) ENTRY(clGetKernelSubGroupInfo)
  ENTRY(clSetDefaultDeviceCommandQueue) ENTRY(clSetProgramReleaseCallback) ENTRY(clSetProgramSpecializationConstant)
  ENTRY(clCreateBufferWithProperties) ENTRY(clCreateImageWithProperties) ENTRY(clSetContextDestructorCallback)
  REFUSED(clCreateFromGLBuffer) REFUSED(clCreateFromGLTexture2D) REFUSED(clCreateFromGLTexture3D)
  REFUSED(clCreateFromGLRenderbuffer) REFUSED(clGetGLObjectInfo) REFUSED(clGetGLTextureInfo)
  REFUSED(clEnqueueAcquireGLObjects) REFUSED(clEnqueueReleaseGLObjects) REFUSED(clGetGLContextInfoKHR)
  REFUSED(clCreateSubDevicesEXT) REFUSED(clRetainDeviceEXT) REFUSED(clReleaseDeviceEXT)
  REFUSED(clCreateEventFromGLsyncKHR) REFUSED(clCreateFromGLTexture) REFUSED(clCreateFromEGLImageKHR)
  REFUSED(clEnqueueAcquireEGLObjectsKHR) REFUSED(clEnqueueReleaseEGLObjectsKHR) REFUSED(clCreateEventFromEGLSyncKHR)
  // clang-format on
#undef REFUSED
#undef ENTRY
                                                                                                                  table
                                                                                                                      .clGetKernelSubGroupInfoKHR =
      clGetKernelSubGroupInfo;
  return table;
}

void* findExtensionFunction(std::string_view name) {
  CRULLER_FUNCTION(clIcdGetPlatformIDsKHR, clIcdGetPlatformIDsKHR)
  CRULLER_FUNCTION(clGetPlatformInfo, clGetPlatformInfo)
  CRULLER_FUNCTION(clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithProperties)
  CRULLER_FUNCTION(clCreateProgramWithILKHR, clCreateProgramWithIL)
  CRULLER_FUNCTION(clGetKernelSubGroupInfoKHR, clGetKernelSubGroupInfo)
  CRULLER_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR, clGetKernelSuggestedLocalWorkSizeKHR)
  CRULLER_FUNCTION(clEnqueueAcquireExternalMemObjectsKHR, clEnqueueAcquireExternalMemObjectsKHR)
  CRULLER_FUNCTION(clEnqueueReleaseExternalMemObjectsKHR, clEnqueueReleaseExternalMemObjectsKHR)
  CRULLER_FUNCTION(clGetInternalKernelsCRULLER, clGetInternalKernelsCRULLER)
  CRULLER_FUNCTION(clListProgramCRULLER, clListProgramCRULLER)
  return findCommandBufferFunction(name);
}

}  // namespace

constinit const cl_icd_dispatch core::kDispatchTable = makeDispatchTable();

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

void* clGetExtensionFunctionAddress(const char* name) {
  return name != nullptr ? findExtensionFunction(name) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return find(platform) != nullptr ? clGetExtensionFunctionAddress(name) : nullptr;
}

/// The linker sends this library's registrations of static destructors here. They never run, because the
/// application's threads and exit handlers, and the driver's own threads, may still be at work while the process ends.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
