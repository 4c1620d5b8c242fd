#pragma once

#include "cruller/host/argument.hpp"

namespace cruller::host::detail {

/// What the driver says about one of a kernel's parameters.
struct Parameter {
  enum class Kind : uint8_t { Value, Local, Buffer, Image, Sampler };

  Parameter(const cl::Kernel& kernel, cl_uint index)
      : name(query<std::string>(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_NAME)),
        type(query<std::string>(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_TYPE_NAME)),
        label("argument " + std::to_string(index) + " (" + type + " " + name + ")") {
    const auto space = query<cl_uint>(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto access = query<cl_uint>(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    const auto qualifiers = query<cl_bitfield>(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    // The type's name may be a typedef's. Only images and pipes have an access qualifier.
    constexpr cl_bitfield kPipe = 1 << 3;  // Not in OpenCL 1.2's headers.
    if (access != CL_KERNEL_ARG_ACCESS_NONE) {
      kind = (qualifiers & kPipe) != 0 ? Kind::Buffer : Kind::Image;
      isReadOnly = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    } else if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
      kind = Kind::Buffer;
      isReadOnly = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
      kind = Kind::Local;
    } else if (type == "sampler_t") {
      kind = Kind::Sampler;
    }
  }

  /// Unknown for vectors, structs and typedefs, and for `half`, which the host holds as an integer.
  [[nodiscard]] Argument::Number number() const {
    if (type == "float" || type == "double") return Argument::Number::Floating;
    const std::string_view base = std::string_view(type).substr(type.starts_with('u') ? 1 : 0);
    const bool isInteger = base == "char" || base == "short" || base == "int" || base == "long";
    return isInteger ? Argument::Number::Integer : Argument::Number::Unknown;
  }

  /// Whether it takes an image of this type, as far as its type's name tells.
  [[nodiscard]] bool takesImage(cl_mem_object_type given) const {
    constexpr std::pair<std::string_view, cl_mem_object_type> kTypes[] = {
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D}};
    return kind == Kind::Image && std::ranges::none_of(kTypes, [&](const auto& known) {
             return known.first == type && known.second != given;
           });
  }

  std::string name;
  std::string type;
  std::string label;  ///< For messages.
  Kind kind = Kind::Value;
  bool isReadOnly = false;
};

}  // namespace cruller::host::detail
