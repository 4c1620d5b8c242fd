#include "src/api/commands.hpp"
#include "src/api/enqueue.hpp"
#include "src/api/memory_checks.hpp"
#include "src/core/image_format.hpp"
#include "src/core/memory_operations.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

OperationPtr transferImage(Queue& queue, cl_mem handle, const size_t* origin, const size_t* region, size_t rowPitch,
                           size_t slicePitch, const void* host, bool isUpload) {
  Memory& image = getImage(queue, handle);
  const Box box = imageBox(image, origin, region);
  requireData(host, "the host pointer");
  // Programs pass a slice pitch for flat images, and other drivers ignore it.
  const transfer::Surface surface =
      rectSurface(reinterpret_cast<uint64_t>(host), nullptr, rowPitch, image.hasSlices() ? slicePitch : 0, box.extent);
  checkHostAccess(image, !isUpload, isUpload);
  return transferBox(queue.device(), box, checkHostRange(surface, box.extent), isUpload);
}

/// The image's box, and the packed one in the buffer.
std::pair<Box, Box> imageAndBufferBoxes(Queue& queue, cl_mem image, const size_t* origin, const size_t* region,
                                        cl_mem buffer, size_t offset) {
  Memory& pixels = getImage(queue, image);
  Memory& bytes = getBuffer(queue, buffer);
  require(pixels.parent() != &bytes, CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
  const Box box = imageBox(pixels, origin, region);
  return {box, bufferBox(bytes, transfer::Surface::packed(offset, box.extent), box.extent)};
}

}  // namespace

OperationPtr api::copyImage(Queue& queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                            const size_t* destinationOrigin, const size_t* region) {
  Memory& from = getImage(queue, source);
  Memory& to = getImage(queue, destination);
  const cl_image_format& a = from.image()->format;
  const cl_image_format& b = to.image()->format;
  require(a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type,
          CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  Box read = imageBox(from, sourceOrigin, region);
  Box written = imageBox(to, destinationOrigin, region);
  // The layers of a 1D array meet the rows of other images.
  for (Box* box : {&read, &written}) {
    if (box->memory->description().type != CL_MEM_OBJECT_IMAGE1D_ARRAY) continue;
    box->surface.rowPitch = box->surface.slicePitch;
    std::swap(box->extent.rows, box->extent.slices);
  }
  return checkedCopy(queue, written, read);
}

OperationPtr api::copyImageToBuffer(Queue& queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                    const size_t* region, size_t offset) {
  const auto [read, written] = imageAndBufferBoxes(queue, image, origin, region, buffer, offset);
  return checkedCopy(queue, written, read);
}

OperationPtr api::copyBufferToImage(Queue& queue, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                                    const size_t* region) {
  const auto [written, read] = imageAndBufferBoxes(queue, image, origin, region, buffer, offset);
  return checkedCopy(queue, written, read);
}

OperationPtr api::fillImage(Queue& queue, cl_mem image, const void* colour, const size_t* origin,
                            const size_t* region) {
  Memory& target = getImage(queue, image);
  requireData(colour, "the colour");
  return fillBox(queue.device(), imageBox(target, origin, region), encodePixel(target.image()->format, colour));
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* host, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_READ_IMAGE, waitCount, waitList, event, blocking}, [&](Queue& target) {
    return transferImage(target, image, origin, region, rowPitch, slicePitch, host, false);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* host,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_WRITE_IMAGE, waitCount, waitList, event, blocking}, [&](Queue& target) {
    return transferImage(target, image, origin, region, rowPitch, slicePitch, host, true);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                          const size_t* destinationOrigin, const size_t* region, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_IMAGE, waitCount, waitList, event}, [&](Queue& target) {
    return copyImage(target, source, destination, sourceOrigin, destinationOrigin, region);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, waitCount, waitList, event},
                 [&](Queue& target) { return copyImageToBuffer(target, image, buffer, origin, region, offset); });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, waitCount, waitList, event},
                 [&](Queue& target) { return copyBufferToImage(target, buffer, image, offset, origin, region); });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return enqueue({queue, CL_COMMAND_FILL_IMAGE, waitCount, waitList, event},
                 [&](Queue& target) { return fillImage(target, image, colour, origin, region); });
}
