// What the host and kernels agree on. This file is both C++ and OpenCL C.
//
// A kernel receives one argument block: a LaunchHeader, then its own arguments at the offsets in its KernelInfo.
#ifndef CRULLER_BACKEND_ABI_H
#define CRULLER_BACKEND_ABI_H

#ifdef __cplusplus
namespace cruller::abi {
#endif

// A range may be launched in several pieces: for a remainder group, or to fit a device's grid limits.
struct LaunchHeader {
  unsigned long globalSize[3];
  unsigned long globalOffset[3];
  unsigned long groupCount[3];
  unsigned long firstItem[3];   // The global id of this piece's first work-item.
  unsigned long firstGroup[3];  // The id of this piece's first work-group.
  unsigned long printfBuffer;
  unsigned long programVariables;
  unsigned int localSize[3];  // Of this piece.
  unsigned int enqueuedLocalSize[3];
  unsigned int dimensions;
};

// An image argument. Array layers are slices.
struct ImageDescriptor {
  unsigned long pixels;
  unsigned long rowPitch;
  unsigned long slicePitch;
  int width;
  int height;
  int depth;  // Or the number of layers.
  int format;
};

// ImageDescriptor::format holds the cl_channel_order above the cl_channel_type.
enum { kImageOrderShift = 16, kImageTypeMask = 0xffff };

// A sampler argument holds OpenCL C's CLK_* bits.
enum { kSamplerNormalized = 0x1, kSamplerAddressShift = 1, kSamplerNearest = 0x10, kSamplerLinear = 0x20 };

enum { kCpuSubGroupSize = 16 };

// In a kernel that calls work-group collectives, local memory starts with this much room for them: 8 bytes for each
// sub-group of the largest group.
enum { kCollectiveBytes = 2048 };

// A printf buffer starts with this header. Each call appends a record: its length in 4 bytes, the format's characters
// and terminator, then each value as a PrintfValue followed by its bytes. Nothing is aligned.
struct PrintfHeader {
  unsigned long used;
  unsigned long capacity;
};

enum { kPrintfInteger, kPrintfFloat, kPrintfText };

// A kPrintfText value is its address followed by its characters and terminator.
struct PrintfValue {
  unsigned char kind;
  unsigned char elementBytes;
  unsigned char elements;
};

#ifdef __cplusplus
}  // namespace cruller::abi
#endif

#endif
