// Making images, and asking about them.

#include "src/api/external_memory.hpp"
#include "src/api/info.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/image_format.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

/// The description's size as a volume, and the largest allowed. Throws `unknownCode` if it is no image type.
std::pair<Size3, Size3> sizeAndLimit(const cl_image_desc& image, cl_int unknownCode) {
  using namespace limits;
  const size_t width = image.image_width;
  switch (image.image_type) {
    case CL_MEM_OBJECT_IMAGE1D: return {{width, 1, 1}, {kImage2DSize, 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {{width, 1, 1}, {kImageBufferSize, 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {{width, 1, image.image_array_size}, {kImage2DSize, 1, kImageArraySize}};
    case CL_MEM_OBJECT_IMAGE2D: return {{width, image.image_height, 1}, {kImage2DSize, kImage2DSize, 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {{width, image.image_height, image.image_array_size}, {kImage2DSize, kImage2DSize, kImageArraySize}};
    case CL_MEM_OBJECT_IMAGE3D:
      return {{width, image.image_height, image.image_depth}, {kImage3DSize, kImage3DSize, kImage3DSize}};
    default: fail(unknownCode, "{:#x} is not an image type", image.image_type);
  }
}

/// The layout with the description's own pitches, or packed where it gives none.
ImageLayout readLayout(const cl_image_format* format, const cl_image_desc* description, bool hasOwnMemory) {
  require(format != nullptr && pixelBytes(*format) != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the format is null, or pairs an order and a type that do not go together");
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the description is null");
  const auto [size, limit] = sizeAndLimit(*description, CL_INVALID_IMAGE_DESCRIPTOR);
  require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "mipmaps and multisampling are not supported");
  for (size_t axis = 0; axis < 3; ++axis) {
    require(size[axis] != 0 && size[axis] <= limit[axis], CL_INVALID_IMAGE_SIZE,
            "the size {}x{}x{} is empty or beyond {}x{}x{}", size[0], size[1], size[2], limit[0], limit[1], limit[2]);
  }
  ImageLayout layout{*format, pixelBytes(*format), size, description->image_row_pitch,
                     hasSlices(description->image_type) ? description->image_slice_pitch : 0};
  require(!hasOwnMemory || (layout.rowPitch == 0 && layout.slicePitch == 0), CL_INVALID_IMAGE_DESCRIPTOR,
          "pitches need a host pointer, a buffer or a dma-buf to describe");
  const uint64_t rowBytes = layout.extent().rowBytes;
  if (layout.rowPitch == 0) layout.rowPitch = rowBytes;
  require(layout.rowPitch >= rowBytes && layout.rowPitch % layout.pixelBytes == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the row pitch {} must be whole pixels, and at least {}", layout.rowPitch, rowBytes);
  const Saturating sliceBytes = Saturating(layout.rowPitch) * size[1];
  if (layout.slicePitch == 0) layout.slicePitch = sliceBytes.value();
  require(layout.slicePitch >= sliceBytes && layout.slicePitch % layout.rowPitch == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the slice pitch {} must be whole rows, and at least {}", layout.slicePitch, sliceBytes.value());
  return layout;
}

uint64_t storedBytes(const ImageLayout& layout) { return (Saturating(layout.slicePitch) * layout.size[2]).value(); }

/// An image on a buffer's bytes, or another view of a 2D image.
cl_mem makeView(Context& context, cl_mem source, Memory::Description description, ImageLayout layout) {
  Memory& parent = get(source, CL_INVALID_IMAGE_DESCRIPTOR);
  require(&parent.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "the image's memory object belongs to another context");
  const bool isPlane = description.type == CL_MEM_OBJECT_IMAGE2D;
  if (const ImageLayout* original = parent.image()) {
    require(isPlane && parent.description().type == CL_MEM_OBJECT_IMAGE2D && original->size == layout.size,
            CL_INVALID_IMAGE_DESCRIPTOR, "a view of an image must be 2D, and of the same size");
    require(original->format.image_channel_data_type == layout.format.image_channel_data_type &&
                original->pixelBytes == layout.pixelBytes,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "a view of an image may change only the channel order");
    std::tie(layout.rowPitch, layout.slicePitch) = std::tie(original->rowPitch, original->slicePitch);
  } else {
    require(isPlane || description.type == CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR,
            "this type of image cannot be made from a buffer");
  }
  description.bytes = storedBytes(layout);
  require(description.bytes <= parent.bytes(), CL_INVALID_IMAGE_SIZE, "the image needs {} bytes, but the buffer has {}",
          description.bytes, parent.bytes());
  description.image = layout;
  return std::make_shared<Memory>(parent, std::move(description), 0)->retain();
}

cl_mem makeImage(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags, const cl_image_format* format,
                 const cl_image_desc* image, void* hostPointer) {
  Context& context = get(handle);
  const MemoryProperties properties = readMemoryProperties(context, list, flags);
  Memory::Description description{0, checkFlags(flags), 0, std::nullopt, properties.list};
  cl_mem source = image != nullptr ? image->buffer : nullptr;
  require(source == nullptr || !properties.dmaBuf, CL_INVALID_IMAGE_DESCRIPTOR,
          "an image cannot be made from both a memory object and a dma-buf");
  if (source != nullptr) description.flags = inheritFlags(flags, get(source, CL_INVALID_IMAGE_DESCRIPTOR));
  checkHostPointer(flags, hostPointer);
  ImageLayout layout = readLayout(format, image, hostPointer == nullptr && source == nullptr && !properties.dmaBuf);
  description.type = image->image_type;
  require(isSupported(*format, description.type, description.flags), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "order {:#x} with type {:#x} is not supported for this image", format->image_channel_order,
          format->image_channel_data_type);
  if (source != nullptr) return makeView(context, source, std::move(description), layout);
  require(description.type != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR,
          "a 1D image buffer needs a buffer");

  const transfer::Surface host{reinterpret_cast<uint64_t>(hostPointer), layout.rowPitch, layout.slicePitch};
  if (hostPointer != nullptr) checkHostRange(host, layout.extent());
  if ((flags & CL_MEM_USE_HOST_PTR) == 0 && !properties.dmaBuf) {
    const transfer::Surface packed = transfer::Surface::packed(0, layout.extent());
    std::tie(layout.rowPitch, layout.slicePitch) = std::tie(packed.rowPitch, packed.slicePitch);
  }
  description.bytes = storedBytes(layout);
  description.image = layout;
  if (properties.dmaBuf) return importDmaBuf(context, properties, std::move(description));
  require(description.bytes <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image needs {} bytes, but an object may have {}", description.bytes, context.maxAllocationBytes());
  return std::make_shared<Memory>(context, std::move(description), host)->retain();
}

/// The calls of OpenCL 1.1 report a bad description as a bad size.
cl_mem makeOldImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc& image,
                    void* hostPointer) {
  try {
    return makeImage(context, nullptr, flags, format, &image, hostPointer);
  } catch (const Error& error) {
    throw Error(error.code() == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error.code(), error.what());
  }
}

}  // namespace

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* image,
                     void* hostPointer, cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeImage(context, nullptr, flags, format, image, hostPointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* image, void* hostPointer,
                                   cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeImage(context, properties, flags, format, image, hostPointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* errorCode) {
  return create(context, errorCode, [&] {
    return makeOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 1, 0, rowPitch, 0, 0, 0, {}},
                        hostPointer);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* errorCode) {
  return create(context, errorCode, [&] {
    get(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "this call needs a depth of at least 2");
    return makeOldImage(context, flags, format,
                        {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch, 0, 0, {}}, hostPointer);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format* formats, cl_uint* count) {
  return run(context, [&] {
    get(context);
    checkFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    sizeAndLimit({type, 0, 0, 0, 0, 0, 0, 0, 0, {}}, CL_INVALID_VALUE);
    writeEntries(supportedFormats(type, flags), capacity, formats, count);
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Memory& image = get(handle);
    require(image.image() != nullptr, CL_INVALID_MEM_OBJECT, "it is a buffer, not an image");
    const ImageLayout& layout = *image.image();
    const cl_mem_object_type type = image.description().type;
    const bool isVolume = type == CL_MEM_OBJECT_IMAGE3D;
    const bool hasRows = isVolume || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_IMAGE_FORMAT: return info.value<cl_image_format>(layout.format);
      case CL_IMAGE_ELEMENT_SIZE: return info.value<size_t>(layout.pixelBytes);
      case CL_IMAGE_ROW_PITCH: return info.value<size_t>(layout.rowPitch);
      case CL_IMAGE_SLICE_PITCH: return info.value<size_t>(image.hasSlices() ? layout.slicePitch : 0);
      case CL_IMAGE_WIDTH: return info.value<size_t>(layout.size[0]);
      case CL_IMAGE_HEIGHT: return info.value<size_t>(hasRows ? layout.size[1] : 0);
      case CL_IMAGE_DEPTH: return info.value<size_t>(isVolume ? layout.size[2] : 0);
      case CL_IMAGE_ARRAY_SIZE: return info.value<size_t>(image.hasSlices() && !isVolume ? layout.size[2] : 0);
      case CL_IMAGE_BUFFER:
        return info.value<cl_mem>(image.parent() != nullptr && image.parent()->image() == nullptr ? image.parent()
                                                                                                  : nullptr);
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return info.value<cl_uint>(0);
      default: Info::unknown(query);
    }
  });
}
