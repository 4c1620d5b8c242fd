#pragma once

#include <cstdint>
#include <string>

namespace cruller::transfer {

// Each path with its name, whether it fills, and the dimensions that it walks.
#define CRULLER_TRANSFER_PATHS(PATH)                    \
  PATH(CopyBuffer, "copy_buffer", false, 1)             \
  PATH(CopyBufferRect, "copy_buffer_rect", false, 3)    \
  PATH(FillBuffer, "fill_buffer", true, 1)              \
  PATH(BufferToImage2D, "buffer_to_image_2d", false, 2) \
  PATH(BufferToImage3D, "buffer_to_image_3d", false, 3) \
  PATH(ImageToBuffer2D, "image_to_buffer_2d", false, 2) \
  PATH(ImageToBuffer3D, "image_to_buffer_3d", false, 3) \
  PATH(CopyImage, "copy_image", false, 3)               \
  PATH(FillImage, "fill_image", true, 3)

/// The kernels that run copies and fills, such as BufferToImage2DAlign16: each path at each alignment.
enum class InternalKernel : uint8_t {
#define CRULLER_VARIANTS(path, ...) path##Unaligned, path##Align4, path##Align16,
  CRULLER_TRANSFER_PATHS(CRULLER_VARIANTS)
#undef CRULLER_VARIANTS
      Count
};
inline constexpr size_t kInternalKernelCount = static_cast<size_t>(InternalKernel::Count);

/// The variant of the same path for addresses, pitches and rows that are all multiples of `multiple`.
InternalKernel withAlignment(InternalKernel unaligned, uint64_t multiple);
unsigned alignmentOf(InternalKernel kernel);
bool fills(InternalKernel kernel);

/// For example buffer_to_image_2d_align16.
std::string nameOf(InternalKernel kernel);

/// The options that make this variant from kernels/internal/transfer.cl.
std::string buildOptions(InternalKernel kernel, bool coalesces);

}  // namespace cruller::transfer
