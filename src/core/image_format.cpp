#include "src/core/image_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "support/processor.hpp"

namespace cruller::core {
namespace {

enum class Encoding : uint8_t { Normalized, Integer, Float, Packed };

struct ChannelType {
  cl_channel_type name;
  Encoding encoding;
  unsigned bytes;  ///< Of the whole pixel, if it is packed.
  bool isSigned;
};

constexpr std::array kTypes{
    ChannelType{CL_SNORM_INT8, Encoding::Normalized, 1, true},
    ChannelType{CL_SNORM_INT16, Encoding::Normalized, 2, true},
    ChannelType{CL_UNORM_INT8, Encoding::Normalized, 1, false},
    ChannelType{CL_UNORM_INT16, Encoding::Normalized, 2, false},
    ChannelType{CL_SIGNED_INT8, Encoding::Integer, 1, true},
    ChannelType{CL_SIGNED_INT16, Encoding::Integer, 2, true},
    ChannelType{CL_SIGNED_INT32, Encoding::Integer, 4, true},
    ChannelType{CL_UNSIGNED_INT8, Encoding::Integer, 1, false},
    ChannelType{CL_UNSIGNED_INT16, Encoding::Integer, 2, false},
    ChannelType{CL_UNSIGNED_INT32, Encoding::Integer, 4, false},
    ChannelType{CL_HALF_FLOAT, Encoding::Float, 2, true},
    ChannelType{CL_FLOAT, Encoding::Float, 4, true},
    ChannelType{CL_UNORM_SHORT_565, Encoding::Packed, 2, false},
    ChannelType{CL_UNORM_SHORT_555, Encoding::Packed, 2, false},
    ChannelType{CL_UNORM_INT_101010, Encoding::Packed, 4, false},
    ChannelType{CL_UNORM_INT_101010_2, Encoding::Packed, 4, false},
};

bool isPlain(const ChannelType& type) { return type.encoding != Encoding::Packed; }
bool isByte(const ChannelType& type) { return type.bytes == 1; }
bool isFraction(const ChannelType& type) {
  return type.encoding == Encoding::Normalized || type.encoding == Encoding::Float;
}
bool isDepth(const ChannelType& type) { return type.name == CL_UNORM_INT16 || type.name == CL_FLOAT; }
bool isSrgb(const ChannelType& type) { return type.name == CL_UNORM_INT8; }
bool isPackedRgb(const ChannelType& type) { return !isPlain(type) && type.name != CL_UNORM_INT_101010_2; }
bool isRgba(const ChannelType& type) { return !isPackedRgb(type); }

struct ChannelOrder {
  cl_channel_order name;
  std::string_view channels;  ///< In storage order.
  bool (*allows)(const ChannelType&);
  bool isSupported;
};

constexpr std::array kOrders{
    ChannelOrder{CL_R, "r", isPlain, true},
    ChannelOrder{CL_RG, "rg", isPlain, true},
    ChannelOrder{CL_RGBA, "rgba", isRgba, true},
    ChannelOrder{CL_A, "a", isPlain, true},
    ChannelOrder{CL_BGRA, "bgra", isByte, true},
    ChannelOrder{CL_ARGB, "argb", isByte, true},
    ChannelOrder{CL_INTENSITY, "r", isFraction, true},
    ChannelOrder{CL_LUMINANCE, "r", isFraction, true},
    ChannelOrder{CL_DEPTH, "r", isDepth, true},
    ChannelOrder{CL_sRGBA, "rgba", isSrgb, true},
    ChannelOrder{CL_RA, "ra", isPlain, false},
    ChannelOrder{CL_ABGR, "abgr", isByte, false},
    ChannelOrder{CL_Rx, "rx", isPlain, false},
    ChannelOrder{CL_RGx, "rgx", isPlain, false},
    ChannelOrder{CL_RGB, "rgb", isPackedRgb, false},
    ChannelOrder{CL_RGBx, "rgbx", isPackedRgb, false},
    ChannelOrder{CL_sRGB, "rgb", isSrgb, false},
    ChannelOrder{CL_sRGBx, "rgbx", isSrgb, false},
    ChannelOrder{CL_sBGRA, "bgra", isSrgb, false},
};

const ChannelOrder* orderOf(const cl_image_format& format) {
  return std::ranges::find(kOrders, format.image_channel_order, &ChannelOrder::name);
}
const ChannelType* typeOf(const cl_image_format& format) {
  return std::ranges::find(kTypes, format.image_channel_data_type, &ChannelType::name);
}

uint32_t encodeChannel(const ChannelType& type, uint32_t bits, bool isSrgbColour) {
  const int64_t highest = (int64_t{1} << ((8 * type.bytes) - (type.isSigned ? 1 : 0))) - 1;
  if (type.encoding == Encoding::Integer) {
    return type.isSigned ? std::clamp<int64_t>(static_cast<int32_t>(bits), -highest - 1, highest)
                         : std::min<int64_t>(bits, highest);
  }
  auto value = std::bit_cast<float>(bits);
  if (type.encoding == Encoding::Float)
    return type.bytes == 4 ? bits : std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  value = std::isnan(value) ? 0 : std::clamp(value, type.isSigned ? -1.0F : 0.0F, 1.0F);
  if (isSrgbColour) value = value <= 0.0031308F ? 12.92F * value : (1.055F * std::pow(value, 1 / 2.4F)) - 0.055F;
  return std::lrint(value * static_cast<float>(highest));
}

}  // namespace

size_t pixelBytes(const cl_image_format& format) {
  const ChannelOrder* order = orderOf(format);
  const ChannelType* type = typeOf(format);
  if (order == kOrders.end() || type == kTypes.end() || !order->allows(*type)) return 0;
  return isPlain(*type) ? type->bytes * order->channels.size() : type->bytes;
}

bool isSupported(const cl_image_format& format, cl_mem_object_type type, cl_mem_flags flags) {
  if (pixelBytes(format) == 0 || !orderOf(format)->isSupported || !isPlain(*typeOf(format))) return false;
  if (format.image_channel_order == CL_DEPTH)
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  // Kernels cannot write sRGB.
  return format.image_channel_order != CL_sRGBA ||
         (type != CL_MEM_OBJECT_IMAGE1D_BUFFER && (flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE)) == 0);
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kOrders) {
    for (const ChannelType& channel : kTypes) {
      if (isSupported({order.name, channel.name}, type, flags)) formats.push_back({order.name, channel.name});
    }
  }
  return formats;
}

std::vector<std::byte> encodePixel(const cl_image_format& format, const void* colour) {
  const DefaultFloatMode floatMode;
  const ChannelType& type = *typeOf(format);
  std::vector<std::byte> pixel;
  for (const char channel : orderOf(format)->channels) {
    uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(colour) + (std::string_view("rgba").find(channel) * sizeof bits),
                sizeof bits);
    bits = encodeChannel(type, bits, format.image_channel_order == CL_sRGBA && channel != 'a');
    for (unsigned byte = 0; byte < type.bytes; ++byte) pixel.push_back(static_cast<std::byte>(bits >> (8 * byte)));
  }
  return pixel;
}

}  // namespace cruller::core
