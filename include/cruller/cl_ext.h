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

/* cl_cruller_program_listing: a built program as text. The device that a form is for need not be present. */
#define CL_LISTING_IR_CRULLER 0       /* The LLVM IR that its binary holds. */
#define CL_LISTING_PTX_CRULLER 1      /* For an NVIDIA GPU of compute_capability, such as 90. */
#define CL_LISTING_ASSEMBLY_CRULLER 2 /* For the CPU device. */

/* Calls receive with the text before it returns. kernel_name chooses one kernel's PTX or assembly; NULL means all. */
typedef cl_int(CL_API_CALL* clListProgramCRULLER_fn)(cl_program program, const char* kernel_name, cl_uint form,
                                                     cl_uint compute_capability,
                                                     void(CL_CALLBACK* receive)(const char* text, void* user_data),
                                                     void* user_data);

/* NOLINTEND */

#endif
