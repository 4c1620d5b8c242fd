#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

DEVICE_SUITE(Errors);

TEST_P(Errors, AHandleOfTheWrongTypeGetsThatTypesCode) {
  const cl::Buffer buffer = zeros<int>(4);
  void* wrong = context();
  EXPECT_EQ(clFinish(static_cast<cl_command_queue>(wrong)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainMemObject(static_cast<cl_mem>(wrong)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainKernel(static_cast<cl_kernel>(wrong)), CL_INVALID_KERNEL);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), buffer(), nullptr, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  auto* const event = static_cast<cl_event>(wrong);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(codeOf([&] { cl::CommandQueue(cl::Context(device), device).enqueueFillBuffer(buffer, 0, 0, 4); }),
            CL_INVALID_CONTEXT);
}

TEST_P(Errors, RangesThatWrapAreRefusedAndChangeNothing) {
  const cl::Buffer buffer = upload(std::vector<cl_uchar>(256, 1));
  const cl::Image2D image(context, CL_MEM_READ_WRITE, {CL_RGBA, CL_UNORM_INT8}, 4, 4);
  std::vector<cl_uchar> host(256, 2);
  constexpr size_t kHalf = size_t{1} << 63;
  const std::vector<std::function<void()>> calls{
      [&] { queue.enqueueWriteBuffer(buffer, CL_TRUE, SIZE_MAX, 2, host.data()); },
      [&] { queue.enqueueReadBuffer(buffer, CL_TRUE, 2, SIZE_MAX, host.data()); },
      [&] { queue.enqueueCopyBuffer(buffer, buffer, 0, SIZE_MAX - 3, 8); },
      [&] { queue.enqueueFillBuffer(buffer, 0, SIZE_MAX - 3, 8); },
      [&] { queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE, kHalf, kHalf + 4); },
      [&] {
        queue.enqueueWriteBufferRect(buffer, CL_TRUE, Size3{0, 2, 0}, Size3{}, Size3{4, 1, 1}, kHalf, 0, 0, 0,
                                     host.data());
      },
      [&] {
        queue.enqueueWriteBufferRect(buffer, CL_TRUE, Size3{}, Size3{}, Size3{4, kHalf, 2}, 0, 0, 0, 0, host.data());
      },
      [&] {
        queue.enqueueReadBufferRect(buffer, CL_TRUE, Size3{}, Size3{0, 2, 0}, Size3{4, 1, 1}, 0, 0, kHalf, 0,
                                    host.data());
      },
      [&] { queue.enqueueCopyImageToBuffer(image, buffer, {SIZE_MAX, 0, 0}, {2, 1, 1}, 0); },
      [&] { queue.enqueueCopyImageToBuffer(image, buffer, {0, 0, 0}, {4, 4, 1}, SIZE_MAX - 10); },
      [&] { queue.enqueueReadImage(image, CL_TRUE, {0, 0, 0}, {4, 4, 1}, kHalf, 0, host.data()); },
      [&] { queue.enqueueReadImage(image, CL_TRUE, {0, 0, 1}, {4, 4, 1}, 0, 0, host.data()); },
  };
  for (const auto& call : calls) EXPECT_EQ(codeOf(call), CL_INVALID_VALUE) << "call " << &call - calls.data();
  EXPECT_THAT(download<cl_uchar>(buffer), Each(1));
  EXPECT_THAT(host, Each(2));
}

TEST_P(Errors, OverlappingCopiesAreRefusedButInterleavedOnesAreNot) {
  cl::Buffer whole = zeros<cl_uchar>(1024);
  const auto part = [&](size_t origin) {
    const cl_buffer_region region{origin, 512};
    return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(codeOf([&] { queue.enqueueCopyBuffer(whole, whole, 0, 7, 8); }), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(codeOf([&] { queue.enqueueCopyBuffer(part(0), part(128), 128, 0, 1); }), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(codeOf([&] { queue.enqueueCopyBuffer(part(0), part(128), 0, 0, 128); }), CL_SUCCESS);
  const auto shiftRows = [&](size_t by) {
    return codeOf(
        [&] { queue.enqueueCopyBufferRect(whole, whole, Size3{}, Size3{by, 0, 0}, Size3{8, 4, 1}, 16, 0, 16, 0); });
  };
  EXPECT_EQ(shiftRows(8), CL_SUCCESS);
  EXPECT_EQ(shiftRows(9), CL_MEM_COPY_OVERLAP);
}

TEST_P(Errors, AbsurdSizesAreRefused) {
  EXPECT_EQ(codeOf([&] { cl::Buffer(context, CL_MEM_READ_WRITE, SIZE_MAX); }), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(codeOf([&] { cl::Image2D(context, CL_MEM_READ_WRITE, {CL_R, CL_FLOAT}, SIZE_MAX / 2, 4); }),
            CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(codeOf([&] { cl::Image3D(context, CL_MEM_READ_WRITE, {CL_RGBA, CL_FLOAT}, 16384, 16384, 16384); }),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  const cl::Kernel kernel = kernelOf("kernel void k(local int* a, local int* b) { a[0] = b[0]; }");
  EXPECT_EQ(codeOf([&] { launch(kernel, 1, 1, cl::Local(SIZE_MAX), cl::Local(256)); }), CL_OUT_OF_RESOURCES);
}

TEST_P(Errors, BadLaunchesAreRefused) {
  cl::Kernel kernel = kernelOf("kernel void k(global int* out, int n) { out[0] = n; }");
  const cl::Buffer out = zeros<int>(1);
  EXPECT_EQ(codeOf([&] { launch(kernel, 1, 1, out); }), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(codeOf([&] { kernel.setArg(1, cl_long{1}); }), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(codeOf([&] { kernel.setArg(2, 1); }), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(codeOf([&] { launch(kernel, 10, 4, out, 1); }), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(codeOf([&] { launch(kernel, 1 << 20, 1 << 20, out, 1); }), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(codeOf([&] { queue.enqueueNDRangeKernel(kernel, SIZE_MAX, 2); }), CL_INVALID_GLOBAL_OFFSET);
  kernel.setArg(0, zeros<int>(1));
  EXPECT_EQ(codeOf([&] { queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1); }), CL_INVALID_KERNEL_ARGS)
      << "its buffer has been released";
  EXPECT_THAT(download<int>(out), ElementsAre(0));
}

TEST_P(Errors, TheContextsCallbackHearsTheReason) {
  std::string heard;
  const cl::Context listening(
      device, nullptr,
      [](const char* text, const void*, size_t, void* into) { *static_cast<std::string*>(into) = text; }, &heard);
  const cl::Buffer buffer(listening, CL_MEM_READ_WRITE, 16);
  EXPECT_EQ(codeOf([&] { cl::CommandQueue(listening, device).enqueueFillBuffer(buffer, 0, 8, 12); }), CL_INVALID_VALUE);
  EXPECT_EQ(
      heard,
      "clEnqueueFillBuffer failed with CL_INVALID_VALUE: the region from byte 8 to 20 leaves the buffer's 16 bytes");
}

}  // namespace
}  // namespace cruller::test
