#pragma once

#include <array>
#include <vector>

#include "src/core/opencl.hpp"

namespace cruller::core {

/// Zero if OpenCL does not define this pairing of order and type.
size_t pixelBytes(const cl_image_format& format);

/// What every device supports for images of this type and with these flags.
std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags);
bool isSupported(const cl_image_format& format, cl_mem_object_type type, cl_mem_flags flags);

/// The pixel for clEnqueueFillImage's colour, which is four floats or integers, or one float for a depth image.
std::vector<std::byte> encodePixel(const cl_image_format& format, const void* colour);

}  // namespace cruller::core
