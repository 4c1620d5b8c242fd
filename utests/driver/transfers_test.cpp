#include <map>
#include <numeric>
#include <thread>

#include "benchmark/transfer_case.hpp"
#include "cruller/cl_ext.h"
#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

using bench::Place;
using bench::TransferCase;
using Kind = Place::Kind;

DEVICE_SUITE(Transfers);

void expectRight(const bench::Target& target, const TransferCase& transfer) {
  try {
    const auto trial = prepareTransfer(target, transfer);
    trial->run();
    trial->verify();
  } catch (const std::exception& error) {
    ADD_FAILURE() << transfer.describe() << ": " << bench::describe(error);
  }
}

void expectRandomShapesRight(const bench::Target& target, int count, uint64_t minBytes, uint64_t maxBytes) {
  std::mt19937_64 random(maxBytes);
  for (int index = 0; index < count && !testing::Test::HasFailure(); ++index) {
    expectRight(target, bench::randomTransfer(random, {minBytes, maxBytes, true}));
  }
}

std::map<std::string, cl_internal_kernel_cruller> internalKernels(const bench::Target& target) {
  const auto query = reinterpret_cast<clGetInternalKernelsCRULLER_fn>(
      clGetExtensionFunctionAddressForPlatform(cl::Platform::getDefault()(), "clGetInternalKernelsCRULLER"));
  std::array<cl_internal_kernel_cruller, 64> entries{};
  cl_uint count = 0;
  EXPECT_EQ(query(target.context(), target.device(), entries.size(), entries.data(), &count), CL_SUCCESS);
  std::map<std::string, cl_internal_kernel_cruller> byName;
  for (cl_uint index = 0; index < count; ++index) byName[entries[index].name] = entries[index];
  return byName;
}

/// A copy between a buffer and part of an image, too large to bypass the kernels, whose best alignment is as given.
TransferCase bufferAndImage(bool toImage, int dimensions, size_t alignment) {
  const Size3 region{(1024 + 1) * alignment, 70, dimensions == 3 ? size_t{3} : 1};
  const Place image = Place::image(dimensions == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                   {region[0] + (2 * alignment), 72, region[2]}, {alignment, 1, 0});
  const Place buffer = Place::packed(Kind::Buffer, alignment);
  return {toImage ? image : buffer, toImage ? buffer : image, region, std::min<size_t>(alignment, 4)};
}

TEST_P(Transfers, SmallRandomShapesMatchTheModel) { expectRandomShapesRight(*target, 1500, 1, 20 * kKiB); }

TEST_P(Transfers, MediumRandomShapesMatchTheModel) { expectRandomShapesRight(*target, 400, 60 * kKiB, 2 * kMiB); }

// These are staged in several chunks, and on a CPU stream past the cache.
TEST_P(Transfers, LargeRandomShapesMatchTheModel) { expectRandomShapesRight(*target, 24, 25 * kMiB, 32 * kMiB); }

// Rows this many and this close go by a kernel or by a copy engine, as their width and alignment decide.
TEST_P(Transfers, ManyNarrowRowsCrossToAndFromTheHost) {
  for (const Kind kind : {Kind::Pinned, Kind::Pageable}) {
    for (const size_t rowBytes : {1, 4, 9, 16, 48, 113}) {
      for (const size_t gap : {0, 4}) {
        const Size3 region{rowBytes, 9000, 3};
        const Place onDevice = Place::pitched(Kind::Buffer, {rowBytes + 16, region[1] + 1, region[2]});
        const Place onHost = Place::pitched(kind, {rowBytes + gap, region[1], region[2]});
        expectRight(*target, {onDevice, onHost, region});
        expectRight(*target, {onHost, onDevice, region});
      }
    }
  }
}

// On a GPU the first and last lines of such rows are filled apart from the rest.
TEST_P(Transfers, RaggedRowsAreFilledWhereverTheyMeetALine) {
  std::mt19937 random(11);
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    const size_t pixelBytes = size_t{1} << (random() % 5);
    const auto bytes = [&](size_t least, size_t most) {
      return roundUp(least + (random() % (most - least)), pixelBytes);
    };
    const Size3 region{bytes(370, 700), 1 + (random() % 300), 1 + (random() % 3)};
    const Size3 origin{bytes(0, 140), random() % 2, 0};
    const size_t pitch = roundUp(origin[0] + region[0] + bytes(0, 40), round % 2 == 0 ? 128 : 1);
    const Place image = Place::image(CL_MEM_OBJECT_IMAGE3D, {pitch, region[1] + 1, region[2] + 1}, origin);
    expectRight(*target, {image, std::nullopt, region, pixelBytes});
  }
}

// On a CPU a pattern of one repeated byte is left to memset.
TEST_P(Transfers, APatternIsKeptWhicheverOfItsBytesDiffers) {
  using Pattern = std::array<cl_uchar, 128>;
  std::vector<Pattern> expected(700);
  const cl::Buffer buffer = upload(expected);
  for (size_t differing = 0; differing <= sizeof(Pattern); ++differing) {
    Pattern pattern{};
    pattern.fill(0x80 | differing);
    if (differing < pattern.size()) pattern[differing] = 1;
    queue.enqueueFillBuffer(buffer, pattern, sizeof pattern, (expected.size() - 2) * sizeof pattern);
    std::fill(expected.begin() + 1, expected.end() - 1, pattern);
    ASSERT_TRUE(download<Pattern>(buffer) == expected) << "byte " << differing;
  }
}

// On a CPU, and in the host's part of a transfer, such runs avoid the C library's string instruction.
TEST_P(Transfers, ADestinationJustAheadOfItsSourceGetsEveryByte) {
  for (const size_t bytes : {2047, 4096, 23'739, 300'001}) {
    for (const size_t lead : {0, 1, 16, 31, 63, 64}) {
      for (const auto& [to, from] : {std::pair(Kind::Buffer, Kind::Buffer), std::pair(Kind::Pageable, Kind::Buffer),
                                     std::pair(Kind::Buffer, Kind::Pageable)}) {
        expectRight(*target, {Place::packed(to, 3 + lead), Place::packed(from, 3), {bytes, 1, 1}});
      }
    }
  }
}

// Threads share the host's part of such transfers once a few have come in a row.
TEST_P(Transfers, ABurstOfMediumTransfersKeepsEachOnesBytes) {
  constexpr size_t kCount = 40;
  constexpr size_t kWords = 40'001;
  std::vector<cl_uint> sent(kCount * kWords);
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<cl_uint> received(sent.size());
  const cl::Buffer buffer = zeros<cl_uint>(sent.size());
  for (size_t at = 0; at < sent.size(); at += kWords)
    queue.enqueueWriteBuffer(buffer, CL_FALSE, at * sizeof(cl_uint), kWords * sizeof(cl_uint), &sent[at]);
  for (size_t at = 0; at < sent.size(); at += kWords)
    queue.enqueueReadBuffer(buffer, CL_FALSE, at * sizeof(cl_uint), kWords * sizeof(cl_uint), &received[at]);
  queue.finish();
  EXPECT_TRUE(received == sent);
}

TEST_P(Transfers, AHostSlicePitchNeedNotBeWholeRows) {
  constexpr size_t kRowPitch = 12;
  constexpr size_t kSlicePitch = (3 * kRowPitch) + 4;
  const cl::Image3D image(context, CL_MEM_READ_WRITE, {CL_R, CL_UNSIGNED_INT8}, 8, 3, 2);
  const cl::Buffer pinned(context, CL_MEM_ALLOC_HOST_PTR, 2 * kSlicePitch);
  auto* host = static_cast<cl_uchar*>(queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_WRITE, 0, 2 * kSlicePitch));
  std::iota(host, host + (2 * kSlicePitch), 0);
  queue.enqueueWriteImage(image, CL_TRUE, {0, 0, 0}, {8, 3, 2}, kRowPitch, kSlicePitch, host);
  queue.enqueueUnmapMemObject(pinned, host);
  std::vector<cl_uchar> column(6);
  queue.enqueueReadImage(image, CL_TRUE, {1, 0, 0}, {1, 3, 2}, 0, 0, column.data());
  EXPECT_THAT(column, ElementsAre(1, 13, 25, 41, 53, 65));
}

// There are more threads than transfers that may be staged at once, and each transfer goes round its ring of chunks.
TEST_P(Transfers, ManyThreadsStageAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (size_t thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&, thread] {
      bench::Target own = *target;
      own.queue = cl::CommandQueue(context, device);
      const Place onDevice = Place::packed(Kind::Buffer, thread);
      const Place onHost = Place::packed(Kind::Pageable, 1);
      const Size3 region{(14 * kMiB) + thread, 1, 1};
      expectRight(own, {onDevice, onHost, region, 1, thread % 2 == 0});
      expectRight(own, {onHost, onDevice, region, 1, thread % 2 == 0});
    });
  }
}

TEST_P(Transfers, EachBufferAndImageVariantIsReachedAndCompiledOnce) {
  for (const bool toImage : {true, false}) {
    for (const int dimensions : {2, 3}) {
      for (const auto& [alignment, suffix] :
           {std::pair(1, "unaligned"), std::pair(4, "align4"), std::pair(16, "align16")}) {
        const std::string name =
            format("{}_{}d_{}", toImage ? "buffer_to_image" : "image_to_buffer", dimensions, suffix);
        const auto trial = prepareTransfer(*target, bufferAndImage(toImage, dimensions, alignment));
        const cl_ulong usesBefore = internalKernels(*target).at(name).uses;
        trial->run();
        trial->run();
        EXPECT_EQ(internalKernels(*target).at(name).uses, usesBefore + 2) << name;
        EXPECT_EQ(internalKernels(*target).at(name).builds, 1) << name;
        trial->verify();
      }
    }
  }
}

TEST_P(Transfers, ANewContextHasCompiledNothing) {
  for (const auto& [name, entry] : internalKernels(*target)) EXPECT_EQ(entry.builds, 0) << name;
  EXPECT_EQ(internalKernels(*target).size(), 27);
}

TEST_P(Transfers, ThreadsRacingForAVariantCompileItOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&] {
      bench::Target own = *target;
      own.queue = cl::CommandQueue(context, device);
      expectRight(own, bufferAndImage(true, 3, 4));
    });
  }
  threads.clear();
  EXPECT_EQ(internalKernels(*target).at("buffer_to_image_3d_align4").builds, 1);
}

TEST_P(Transfers, OffsetsBeyondFourGibibytesWork) {
  constexpr size_t kFar = (4 * kGiB) + 4097;
  constexpr size_t kBytes = kMiB;
  if (device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>() < kFar + (3 * kBytes))
    GTEST_SKIP() << "the device has too little memory";
  const cl::Buffer huge(context, CL_MEM_READ_WRITE, kFar + (3 * kBytes));
  queue.enqueueFillBuffer(huge, cl_uchar{1}, kFar % (4 * kGiB), kBytes);
  queue.enqueueFillBuffer(huge, cl_uchar{7}, kFar, kBytes);
  queue.enqueueCopyBuffer(huge, huge, kFar, kFar + kBytes + 2, kBytes);
  std::vector<cl_uchar> found(kBytes);
  queue.enqueueReadBuffer(huge, CL_TRUE, kFar + kBytes + 2, kBytes, found.data());
  EXPECT_EQ(std::ranges::count(found, 7), kBytes);
  queue.enqueueReadBuffer(huge, CL_TRUE, kFar % (4 * kGiB), kBytes, found.data());
  EXPECT_EQ(std::ranges::count(found, 1), kBytes);
}

TEST_P(Transfers, AWriteSeesWhatAnEarlierReadLeftOnTheHost) {
  for (const size_t count : {size_t{16}, size_t{1} << 20}) {
    const cl::Buffer from = upload(std::vector<int>(count, 5));
    const cl::Buffer to = zeros<int>(count);
    std::vector<int> relay(count);
    queue.enqueueReadBuffer(from, CL_FALSE, 0, count * sizeof(int), relay.data());
    queue.enqueueWriteBuffer(to, CL_FALSE, 0, count * sizeof(int), relay.data());
    EXPECT_EQ(std::ranges::count(download<int>(to), 5), count);
  }
}

TEST_P(Transfers, MappingsShowAndChangeTheContentsUnderEveryHostPointerFlag) {
  for (const cl_mem_flags flags :
       {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR}) {
    std::vector<int> host(1024);
    std::iota(host.begin(), host.end(), 0);
    cl::Buffer whole(context, flags, host.size() * sizeof(int), host.data());
    const cl_buffer_region region{512, 1024};
    const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    launch(kernelOf("kernel void k(global int* a) { a[get_global_id(0)] *= 2; }"), 256, cl::NullRange, part);

    auto* mapped = static_cast<int*>(queue.enqueueMapBuffer(part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8, 8));
    EXPECT_EQ(mapped == &host[130], flags == CL_MEM_USE_HOST_PTR);
    EXPECT_EQ(part.getInfo<CL_MEM_MAP_COUNT>(), 1);
    EXPECT_EQ(mapped[1], 262);
    mapped[0] = -1;
    queue.enqueueUnmapMemObject(part, mapped);
    const std::vector<int> after = download<int>(whole);
    EXPECT_THAT(std::vector(&after[127], &after[132]), ElementsAre(127, 256, 258, -1, 262));
  }
}

TEST_P(Transfers, AMappedImageHasTheReportedPitches) {
  const cl::Image3D image(context, CL_MEM_READ_WRITE, {CL_R, CL_SIGNED_INT32}, 5, 4, 3);
  queue.enqueueFillImage(image, cl_int4{{9}}, {0, 0, 0}, {5, 4, 3});
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  auto* mapped = static_cast<int*>(
      queue.enqueueMapImage(image, CL_TRUE, CL_MAP_WRITE, {1, 1, 1}, {3, 2, 2}, &rowPitch, &slicePitch));
  mapped[((slicePitch + rowPitch) / sizeof(int)) + 2] = 4;
  queue.enqueueUnmapMemObject(image, mapped);
  std::vector<int> expected(60, 9);
  expected[(2 * 20) + (2 * 5) + 3] = 4;
  std::vector<int> found(60);
  queue.enqueueReadImage(image, CL_TRUE, {0, 0, 0}, {5, 4, 3}, 0, 0, found.data());
  EXPECT_EQ(found, expected);
}

TEST_P(Transfers, AFillColourIsConvertedToTheFormat) {
  const auto filled = [&](const cl::ImageFormat& format, auto colour) {
    const cl::Image2D image(context, CL_MEM_READ_ONLY, format, 1, 1);
    queue.enqueueFillImage(image, colour, {0, 0, 0}, {1, 1, 1});
    cl_uint pixel = 0;
    queue.enqueueReadImage(image, CL_TRUE, {0, 0, 0}, {1, 1, 1}, 0, 0, &pixel);
    return pixel;
  };
  EXPECT_EQ(filled({CL_BGRA, CL_UNORM_INT8}, cl_float4{{1.5F, 0.5F, NAN, 0.2F}}), 0x33ff8000);
  EXPECT_EQ(filled({CL_RG, CL_HALF_FLOAT}, cl_float4{{1, -2}}), 0xc0003c00);
  EXPECT_EQ(filled({CL_RGBA, CL_SIGNED_INT8}, cl_int4{{-300, 300, -1, 5}}), 0x05ff7f80);
}

TEST_P(Transfers, AReleasedBufferIsNotReusedWhileACommandNeedsIt) {
  cl::UserEvent gate(context);
  const std::vector<cl::Event> afterGate{gate};
  const cl::Buffer result = zeros<int>(4096);
  queue.enqueueCopyBuffer(upload(std::vector<int>(4096, 3)), result, 0, 0, 4096 * sizeof(int), &afterGate);
  const cl::Buffer sameSize = upload(std::vector<int>(4096, 8));
  gate.setStatus(CL_COMPLETE);
  EXPECT_THAT(download<int>(result), Each(3));
}

// The simulated device has 1 GiB, so it can be filled without harming the machine.
TEST(Pools, AllocatingUntilFailureGivesAnErrorAndRecovers) {
  const bench::Target target(findDevice("simulated").value_or(cl::Device()));
  std::vector<cl::Buffer> held;
  EXPECT_EQ(codeOf([&] {
              while (held.size() < 100) held.emplace_back(target.context, CL_MEM_READ_WRITE, 40 * kMiB);
            }),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(held.size(), 25);
  for (const cl::Buffer& buffer : held) target.queue.enqueueFillBuffer(buffer, 1, 0, kMiB);
  held.clear();
  // It fits only if the commands above are retired and the pool gives up its idle blocks.
  EXPECT_NO_THROW(cl::Buffer(target.context, CL_MEM_READ_WRITE, target.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()));
}

}  // namespace
}  // namespace cruller::test
