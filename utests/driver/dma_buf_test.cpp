// Most of these need a real dma-buf from vgem or virtio-gpu. scripts/qemu-test runs them on a kernel that has both.

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#include <cstdarg>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>
#include <thread>

#include "support/file.hpp"
#include "utests/driver/fixture.hpp"

namespace {

/// The flags of each DMA_BUF_IOCTL_SYNC. Where caches are coherent, nothing else shows that they were made.
std::vector<uint64_t> syncCalls;

}  // namespace

/// Takes the place of the C library's in this program, and so in the driver.
extern "C" [[gnu::visibility("default")]] int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (request == DMA_BUF_IOCTL_SYNC) syncCalls.push_back(static_cast<dma_buf_sync*>(argument)->flags);
  return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
}

namespace cruller::test {
namespace {

namespace fs = std::filesystem;
using Properties = std::vector<cl_mem_properties>;

// Debian 12's headers have older names for the last two.
constexpr cl_mem_properties kHandle = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR;
constexpr cl_mem_properties kDeviceList = 0x2051;
constexpr cl_device_info kLinearHandleTypes = 0x2052;

constexpr size_t kWidth = 256;
constexpr size_t kHeight = 64;
constexpr size_t kPixels = kWidth * kHeight;
constexpr size_t kPitch = kWidth * sizeof(cl_uint);
constexpr size_t kBytes = kPitch * kHeight;

constexpr const char* kTriple = "kernel void k(global uint* a) { a[get_global_id(0)] *= 3; }";

cl_mem_properties property(int descriptor) { return descriptor; }
cl_mem_properties property(const cl::Device& device) { return reinterpret_cast<cl_mem_properties>(device()); }
bool isOpen(int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; }

/// Descriptors and mappings of dma-bufs in this process.
size_t dmaBufReferences() {
  size_t count = 0;
  for (const fs::path& link : fs::directory_iterator("/proc/self/fd")) {
    std::error_code gone;
    count += fs::read_symlink(link, gone).native().starts_with("/dmabuf") ? 1 : 0;
  }
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) count += line.contains("/dmabuf") ? 1 : 0;
  return count;
}

cl::Buffer importBuffer(const cl::Context& context, const Properties& properties, cl_mem_flags flags = 0,
                        size_t bytes = kBytes, void* host = nullptr) {
  cl_int code = CL_SUCCESS;
  cl_mem made = clCreateBufferWithProperties(context(), properties.data(), flags, bytes, host, &code);
  if (code != CL_SUCCESS) throw cl::Error(code, "clCreateBufferWithProperties");
  return cl::Buffer(made);
}

cl::Image2D makeImage(const cl::Context& context, const Properties& properties, size_t width, size_t height,
                      size_t pitch, cl_mem buffer = nullptr) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, pitch, 0, 0, 0, {buffer}};
  cl_int code = CL_SUCCESS;
  cl_mem made = clCreateImageWithProperties(context(), properties.data(), 0, &format, &description, nullptr, &code);
  if (code != CL_SUCCESS) throw cl::Error(code, "clCreateImageWithProperties");
  return cl::Image2D(made);
}

cl::Event handOver(const char* function, const cl::CommandQueue& queue, const std::vector<cl_mem>& objects) {
  const cl::Platform platform(queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_PLATFORM>());
  const auto call = reinterpret_cast<clEnqueueAcquireExternalMemObjectsKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), function));
  cl::Event event;
  if (const cl_int code = call(queue(), objects.size(), objects.data(), 0, nullptr, &event()))
    throw cl::Error(code, function);
  return event;
}

cl::Event acquire(const cl::CommandQueue& queue, const std::vector<cl_mem>& objects) {
  return handOver("clEnqueueAcquireExternalMemObjectsKHR", queue, objects);
}

cl::Event release(const cl::CommandQueue& queue, const std::vector<cl_mem>& objects) {
  return handOver("clEnqueueReleaseExternalMemObjectsKHR", queue, objects);
}

DEVICE_SUITE(ExternalMemory);

TEST_P(ExternalMemory, OnlyADeviceInHostMemoryOffersIt) {
  const bool imports = GetParam() == std::string("cpu");
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  EXPECT_EQ(extensions.contains("cl_khr_external_memory cl_khr_external_memory_dma_buf"), imports);
  const std::vector<cl_uint> expected(imports ? 1 : 0, kHandle);
  for (const cl_device_info query :
       {cl_device_info{CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR}, kLinearHandleTypes}) {
    std::vector<cl_uint> types;
    device.getInfo(query, &types);
    EXPECT_EQ(types, expected);
  }
  if (imports) return;
  std::vector<cl_uint> common;
  cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>())
      .getInfo(CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, &common);
  EXPECT_THAT(common, testing::IsEmpty());
  EXPECT_EQ(codeOf([&] { importBuffer(context, {kHandle, 0, 0}); }), CL_INVALID_DEVICE);
}

TEST_P(ExternalMemory, OnlyImportedObjectsAreAcquired) {
  const cl::Buffer ordinary = zeros<int>(4);
  for (const auto& call : {acquire, release}) {
    EXPECT_EQ(codeOf([&] { call(queue, {ordinary()}); }), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(codeOf([&] { call(queue, {nullptr}); }), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(codeOf([&] { call(queue, {}).wait(); }), CL_SUCCESS);
  }
}

using WrongHandle = DeviceTest;
INSTANTIATE_TEST_SUITE_P(, WrongHandle, testing::Values("cpu"), [](const auto& which) { return which.param; });

TEST_P(WrongHandle, IsRefusedAndLeftAsItWas) {
  const File memory(memfd_create("frame", 0));
  ASSERT_EQ(ftruncate(memory.descriptor(), kBytes), 0);
  const int closed = File(dup(memory.descriptor())).descriptor();
  for (const cl_mem_properties handle : {property(memory.descriptor()), property(closed), property(-1), 1UL << 32}) {
    EXPECT_EQ(codeOf([&] { importBuffer(context, {kHandle, handle, 0}); }), CL_INVALID_PROPERTY) << handle;
    EXPECT_EQ(codeOf([&] { makeImage(context, {kHandle, handle, 0}, kWidth, kHeight, 0); }), CL_INVALID_PROPERTY);
  }
  EXPECT_EQ(lseek(memory.descriptor(), 0, SEEK_CUR), 0);
}

/// A frame that a kernel driver owns. The test reaches its pixels through that driver, not through the dma-buf.
class DmaBuf : public DeviceTest {
 protected:
  static std::string_view exporter() { return GetParam(); }

  void SetUp() override {
    std::error_code missing;
    for (const fs::path& node : fs::directory_iterator(DRM_DIR_NAME, missing)) {
      if (card || !node.filename().native().starts_with(DRM_PRIMARY_MINOR_NAME)) continue;
      card.emplace(open(node.c_str(), O_RDWR | O_CLOEXEC));
      const std::unique_ptr<drmVersion, decltype(&drmFreeVersion)> version(drmGetVersion(card->descriptor()),
                                                                           drmFreeVersion);
      if (!version || version->name != exporter()) card.reset();
    }
    if (!card) GTEST_SKIP() << "there is no " << exporter() << " device to make a dma-buf";
    target = std::make_unique<bench::Target>(findDevice("cpu").value());
    std::tie(device, context, queue) = std::tie(target->device, target->context, target->queue);

    uint32_t pitch = 0;
    uint64_t bytes = 0;
    uint64_t offset = 0;
    ASSERT_EQ(drmModeCreateDumbBuffer(card->descriptor(), kWidth, kHeight, 32, 0, &handle, &pitch, &bytes), 0);
    ASSERT_EQ(std::pair(size_t{pitch}, bytes), std::pair(kPitch, kBytes));
    ASSERT_EQ(drmModeMapDumbBuffer(card->descriptor(), handle, &offset), 0);
    void* mapped = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, card->descriptor(), offset);
    ASSERT_NE(mapped, MAP_FAILED);
    pixels = {static_cast<cl_uint*>(mapped), kPixels};
    draw(0);
    syncCalls.clear();
  }

  void TearDown() override {
    if (!pixels.empty()) munmap(pixels.data(), kBytes);
    EXPECT_TRUE(eventually([] { return dmaBufReferences() == 0; })) << "a descriptor or a mapping was leaked";
  }

  [[nodiscard]] Properties exported(uint32_t flags = DRM_RDWR) const {
    int descriptor = -1;
    EXPECT_EQ(drmPrimeHandleToFD(card->descriptor(), handle, flags, &descriptor), 0);
    return {kHandle, property(descriptor), 0};
  }

  void draw(cl_uint first) const { std::iota(pixels.begin(), pixels.end(), first); }

  /// Compares the frame with `expected(x, y, what draw(first) put there)`.
  void expectFrame(cl_uint first, const std::function<cl_uint(size_t, size_t, cl_uint)>& expected) const {
    for (size_t at = 0; at < kPixels; ++at)
      ASSERT_EQ(pixels[at], expected(at % kWidth, at / kWidth, first + at)) << "pixel " << at;
  }

  static cl_uint tripled(size_t /*x*/, size_t /*y*/, cl_uint drawn) { return 3 * drawn; }

  std::optional<File> card;
  uint32_t handle = 0;
  std::span<cl_uint> pixels;
};
INSTANTIATE_TEST_SUITE_P(, DmaBuf, testing::Values("vgem", "virtio_gpu"),
                         [](const auto& which) { return which.param; });

TEST_P(DmaBuf, AKernelChangesEachFrameInPlace) {
  const Properties properties = exported();
  const cl::Buffer frame = importBuffer(context, properties);
  EXPECT_EQ(frame.getInfo<CL_MEM_PROPERTIES>(), properties);
  EXPECT_EQ(frame.getInfo<CL_MEM_HOST_PTR>(), nullptr);
  EXPECT_EQ(dmaBufReferences(), 2U) << "the driver should hold one descriptor and one mapping";
  for (const cl_uint first : {7, 1000}) {
    draw(first);
    syncCalls.clear();
    const cl::Event acquired = acquire(queue, {frame()});
    launch(kernelOf(kTriple), kPixels, cl::NullRange, frame).wait();
    EXPECT_THAT(syncCalls, ElementsAre(DMA_BUF_SYNC_START | DMA_BUF_SYNC_RW));
    EXPECT_EQ(pixels.back(), 3 * (first + kPixels - 1)) << "with no copy, the result is there before the release";
    const cl::Event released = release(queue, {frame()});
    released.wait();
    EXPECT_THAT(syncCalls, ElementsAre(testing::_, DMA_BUF_SYNC_END | DMA_BUF_SYNC_RW));
    EXPECT_EQ(acquired.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_uint{CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR});
    EXPECT_EQ(released.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_uint{CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR});
    expectFrame(first, tripled);
  }
}

TEST_P(DmaBuf, AnImageKeepsItsPitchAndItsPadding) {
  constexpr size_t kVisible = 201;
  const cl::Image2D image = makeImage(context, exported(), kVisible, kHeight, kPitch);
  EXPECT_EQ(image.getImageInfo<CL_IMAGE_ROW_PITCH>(), kPitch);
  const cl::Kernel invert = kernelOf(R"(kernel void k(read_write image2d_t image) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, at, 255 - read_imageui(image, at));
  })",
                                     "-cl-std=CL3.0");
  acquire(queue, {image()});
  launch(invert, {kVisible, kHeight}, cl::NullRange, image);
  release(queue, {image()}).wait();
  expectFrame(0, [](size_t x, size_t /*y*/, cl_uint drawn) { return x < kVisible ? ~drawn : drawn; });
}

TEST_P(DmaBuf, APlaneIsAnImageOnASubBuffer) {
  cl::Buffer frame = importBuffer(context, exported());
  const cl_buffer_region lowerHalf{kBytes / 2, kBytes / 2};
  const cl::Buffer part = frame.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &lowerHalf);
  const cl::Image2D plane = makeImage(context, {0}, kWidth, kHeight / 2, 0, part());
  EXPECT_EQ(codeOf([&] { acquire(queue, {part()}); }), CL_INVALID_MEM_OBJECT);
  acquire(queue, {frame()});
  queue.enqueueFillImage(plane, cl_uint4{{1, 2, 3, 4}}, {0, 0, 0}, {kWidth, kHeight / 2, 1});
  const cl::Event released = release(queue, {frame()});
  frame = cl::Buffer();
  released.wait();
  expectFrame(0, [](size_t /*x*/, size_t y, cl_uint drawn) { return y < kHeight / 2 ? drawn : 0x04030201; });
}

TEST_P(DmaBuf, AReadOnlyExportIsReadAndNeverWritten) {
  const Properties properties = exported(0);
  EXPECT_EQ(codeOf([&] { importBuffer(context, properties); }), CL_INVALID_PROPERTY);
  cl::Buffer frame = importBuffer(context, properties, CL_MEM_READ_ONLY);
  const cl_buffer_region start{0, 4};
  const cl::Buffer part = frame.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &start);
  acquire(queue, {frame()});
  EXPECT_EQ(codeOf([&] { queue.enqueueWriteBuffer(frame, CL_TRUE, 0, 4, &handle); }), CL_INVALID_OPERATION);
  EXPECT_EQ(codeOf([&] { queue.enqueueCopyBuffer(frame, frame, 0, 4, 4); }), CL_INVALID_OPERATION);
  EXPECT_EQ(codeOf([&] { queue.enqueueFillBuffer(part, 1, 0, 4); }), CL_INVALID_OPERATION);
  EXPECT_EQ(codeOf([&] { queue.enqueueMapBuffer(frame, CL_TRUE, CL_MAP_WRITE, 0, 4); }), CL_INVALID_OPERATION);
  const cl::Kernel last = kernelOf("kernel void k(global uint* out, global uint* in, int at) { *out = in[at]; }");
  EXPECT_THAT(results<cl_uint>(last, 1, 1, cl::NullRange, frame, int{kPixels - 1}), ElementsAre(kPixels - 1));
  release(queue, {frame()}).wait();
  EXPECT_THAT(syncCalls, ElementsAre(DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ, DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ));
}

TEST_P(DmaBuf, ARefusedImportLeavesTheDescriptorWithTheCaller) {
  const Properties good = exported();
  const cl_mem_properties descriptor = good[1];
  const cl_mem_properties cpu = property(device);
  const cl::Buffer ordinary = zeros<char>(kBytes);
  const auto buffer = [&](const Properties& list, cl_mem_flags flags = 0, size_t bytes = kBytes, void* host = nullptr) {
    return codeOf([&] { importBuffer(context, list, flags, bytes, host); });
  };
  const auto image = [&](size_t height, size_t pitch, cl_mem source = nullptr) {
    return codeOf([&] { makeImage(context, good, kWidth, height, pitch, source); });
  };
  EXPECT_EQ(buffer(good, 0, kBytes + 1), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(buffer(good, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(buffer(good, CL_MEM_ALLOC_HOST_PTR), CL_INVALID_VALUE);
  EXPECT_EQ(buffer(good, CL_MEM_USE_HOST_PTR, kBytes, pixels.data()), CL_INVALID_VALUE);
  EXPECT_EQ(buffer(good, 0, kBytes, pixels.data()), CL_INVALID_HOST_PTR);
  EXPECT_EQ(buffer({kHandle, descriptor, kHandle, descriptor, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({kHandle, property(card->descriptor()), 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, descriptor, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({kDeviceList, cpu, 0, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({kHandle, descriptor, kDeviceList, 0, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({kHandle, descriptor, kDeviceList, cpu, 0, kDeviceList, cpu, 0, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(buffer({kHandle, descriptor, kDeviceList, property(*findDevice("simulated")), 0, 0}), CL_INVALID_DEVICE);
  EXPECT_EQ(image(kHeight + 1, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(image(kHeight, kPitch + 4), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(image(2, size_t{1} << 62), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(image(kHeight, kPitch - 4), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image(kHeight / 2, kPitch + 1), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image(kHeight, 0, ordinary()), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_TRUE(isOpen(static_cast<int>(descriptor)));
  EXPECT_EQ(dmaBufReferences(), 1U);
  EXPECT_EQ(image(kHeight, 0), CL_SUCCESS);
  EXPECT_FALSE(isOpen(static_cast<int>(descriptor)));
}

TEST_P(DmaBuf, ADeviceWithItsOwnMemoryWorksOnCopies) {
  const cl::Device other = findDevice("simulated").value();
  const cl::Context both({device, other});
  const cl::CommandQueue onHost(both, device);
  const cl::CommandQueue onOther(both, other);
  const Properties plain = exported();
  EXPECT_EQ(codeOf([&] { importBuffer(both, plain); }), CL_INVALID_DEVICE);
  const Properties listed{kDeviceList, property(device), 0, kHandle, plain[1], 0};
  const cl::Buffer frame = importBuffer(both, listed);
  EXPECT_EQ(frame.getInfo<CL_MEM_PROPERTIES>(), listed);
  EXPECT_EQ(codeOf([&] { acquire(onOther, {frame()}); }), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(codeOf([&] { acquire(queue, {frame()}); }), CL_INVALID_CONTEXT);

  cl::Kernel triple(cl::Program(both, kTriple, true), "k");
  triple.setArg(0, frame);
  for (const cl_uint first : {5, 900}) {
    draw(first);
    acquire(onHost, {frame()}).wait();
    onOther.enqueueNDRangeKernel(triple, cl::NullRange, kPixels);
    onOther.finish();
    release(onHost, {frame()}).wait();
    expectFrame(first, tripled);
  }
}

/// Only vgem lets a program make a fence. The requests are those of the kernel's include/uapi/drm/vgem_drm.h.
using FencedDmaBuf = DmaBuf;
INSTANTIATE_TEST_SUITE_P(, FencedDmaBuf, testing::Values("vgem"), [](const auto& which) { return which.param; });

TEST_P(FencedDmaBuf, AcquiringWaitsForTheProducerWithoutBlockingTheCaller) {
  const cl::Buffer frame = importBuffer(context, exported());
  const cl::Kernel triple = kernelOf(kTriple);
  launch(triple, kPixels, cl::NullRange, zeros<cl_uint>(kPixels)).wait();
  struct {
    uint32_t handle, isWrite = 1, fence = 0, padding = 0;
  } attach{handle};
  ASSERT_EQ(drmCommandWriteRead(card->descriptor(), 1, &attach, sizeof attach), 0);

  const cl::Event acquired = acquire(queue, {frame()});
  launch(triple, kPixels, cl::NullRange, frame);
  const cl::Event released = release(queue, {frame()});
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_GT(acquired.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);

  draw(42);
  std::array<uint32_t, 2> signal{attach.fence, 0};
  ASSERT_EQ(drmCommandWrite(card->descriptor(), 2, signal.data(), sizeof signal), 0);
  released.wait();
  expectFrame(42, tripled);
}

}  // namespace
}  // namespace cruller::test
