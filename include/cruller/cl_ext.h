/* Cruller's own OpenCL extensions. Get their functions from clGetExtensionFunctionAddressForPlatform. */
#ifndef CRULLER_CL_EXT_H
#define CRULLER_CL_EXT_H

#include <CL/cl.h>

/* NOLINTBEGIN: this is C, in OpenCL's style. */

/* cl_cruller_internal_kernels: which of the driver's copy and fill kernels a context has used on a device. */
typedef struct {
  char name[48];   /* For example "buffer_to_image_2d_align16". */
  cl_ulong builds; /* Times it was compiled. */
  cl_ulong uses;   /* Transfers that were given to it. */
} cl_internal_kernel_cruller;

/* Writes up to num_entries of them, and how many there are. Either output may be NULL. */
typedef cl_int(CL_API_CALL* clGetInternalKernelsCRULLER_fn)(cl_context context, cl_device_id device,
                                                            cl_uint num_entries, cl_internal_kernel_cruller* kernels,
                                                            cl_uint* num_kernels);

/* NOLINTEND */

#endif
