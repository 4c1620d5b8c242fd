// Launching kernels, and what they can say.

#include <numeric>
#include <random>
#include <span>

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

DEVICE_SUITE(Language);

constexpr const char* kVersion3 = "-cl-std=CL3.0";

TEST_P(Language, WorkItemFunctionsAgreeWithTheRange) {
  cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint4* out) {
      uint4 seen = 0;
      for (uint d = 0; d < 4; ++d) {
        seen = seen * 100 + convert_uint4((ulong4)(get_global_id(d), get_local_id(d), get_group_id(d), get_local_size(d)));
      }
      out[get_global_linear_id()] = seen;
    })",
                               kVersion3);
  const Size3 offset{5, 6, 7};
  const Size3 global{37, 9, 4};
  const Size3 local{8, 4, 2};
  const cl::Buffer out = zeros<cl_uint4>(volume(global));
  kernel.setArg(0, out);
  queue.enqueueNDRangeKernel(kernel, {5, 6, 7}, {37, 9, 4}, {8, 4, 2});
  const std::vector<cl_uint> found = download<cl_uint>(out);
  for (size_t item = 0; item < volume(global); ++item) {
    std::array<size_t, 4> expected{};
    for (size_t axis = 0, rest = item; axis < 3; rest /= global[axis++]) {
      const size_t at = rest % global[axis];
      const size_t group = at / local[axis];
      const std::array seen{at + offset[axis], at % local[axis], group,
                            std::min(local[axis], global[axis] - (group * local[axis]))};
      for (size_t part = 0; part < 4; ++part) expected[part] = (expected[part] + seen[part]) * 100;
    }
    ++expected[3];
    ASSERT_TRUE(std::equal(expected.begin(), expected.end(), &found[4 * item])) << "work-item " << item;
  }
}

TEST_P(Language, EveryWorkItemRunsOnceWhateverTheShape) {
  const cl::Kernel kernel = kernelOf("kernel void k(global int* out) { ++out[get_global_linear_id()]; }", kVersion3);
  for (const Size3& size :
       {Size3{1, 1, 1}, Size3{10007, 1, 1}, Size3{3, 70001, 1}, Size3{1, 2, 66000}, Size3{67, 13, 5}}) {
    const std::vector<int> counts = results<int>(kernel, volume(size), {size[0], size[1], size[2]}, cl::NullRange);
    EXPECT_EQ(std::ranges::count(counts, 1), volume(size)) << testing::PrintToString(size);
  }
  EXPECT_EQ(std::ranges::count(results<int>(kernel, 70001, {1, 70001}, {1, 1}), 1), 70001)
      << "more groups than a CUDA grid has rows";
}

TEST_P(Language, IdsMayPassTwoToTheThirtyTwo) {
  cl::Kernel kernel =
      kernelOf("kernel void k(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }");
  const cl::Buffer out = zeros<cl_ulong>(100);
  kernel.setArg(0, out);
  std::vector<cl_ulong> expected(100);
  std::iota(expected.begin(), expected.end(), (4 * kGiB) - 50);
  queue.enqueueNDRangeKernel(kernel, expected[0], 100);
  EXPECT_EQ(download<cl_ulong>(out), expected);
}

TEST_P(Language, ArgumentsOfEveryKindArrive) {
  struct Record {
    cl_char tag;
    cl_float3 position;
    std::array<cl_int, 4> counts;
  };
  const cl::Kernel kernel = kernelOf(R"(
    typedef struct { char tag; float3 position; int counts[4]; } Record;
    kernel void k(global float* out, char a, float3 b, Record r, constant int* c, global int* none, local long* l, double16 d) {
      const int i = get_local_id(0);
      r.counts[i] += 100;  // Each work-item changes only its own copy.
      l[i] = c[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = a + b.z + r.tag + r.position.y + r.counts[(i + 1) % 4] + l[3 - i] + (none == 0) + d.sf;
    })");
  cl_double16 wide{};
  wide.s[15] = 0.5;
  EXPECT_THAT(
      results<float>(kernel, 4, 4, 4, cl_char{-1}, cl_float3{{0, 0, 2}}, Record{3, {{0, 4, 0}}, {10, 20, 30, 40}},
                     upload<int>({1000, 2000, 3000, 4000}), cl::Buffer(), cl::Local(32), wide),
      ElementsAre(4029.5, 3039.5, 2049.5, 1019.5));
}

TEST_P(Language, ArgumentsThatShareMemorySeeEachOthersWrites) {
  const cl::Kernel kernel = kernelOf(
      "kernel void k(global int* a, global const int* b) { size_t i = get_global_id(0); a[i] = b[i] + 1; a[i] += b[i]; "
      "}");
  const cl::Buffer both = upload(std::vector<int>(100, 4));
  EXPECT_THAT(results<int>(kernel, 100, 100, cl::NullRange, both), Each(9));
  launch(kernel, 100, cl::NullRange, both, both);
  EXPECT_THAT(download<int>(both), Each(10));
}

TEST_P(Language, BarriersWorkInLoopsBranchesAndAfterAnEarlyReturn) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* restrict out, local int* sums) {
      const int i = get_local_id(0), n = get_local_size(0), group = get_group_id(0);
      if (group == 1) return;
      sums[i] = i;
      for (int repeat = 0; repeat <= group; ++repeat) {
        if (repeat == 1) continue;
        for (int step = 1; step < n; step *= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          const int left = i >= step ? sums[i - step] : 0;
          barrier(CLK_LOCAL_MEM_FENCE);
          sums[i] += left;
        }
      }
      if (n == 12345) for (;;) barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = sums[i];
    })");
  for (const size_t size : {1, 7, 64, 100}) {
    std::vector<int> expected(3 * size);
    std::iota(expected.data(), &expected[size], 0);
    std::partial_sum(expected.data(), &expected[size], expected.data());
    std::partial_sum(expected.data(), &expected[size], &expected[2 * size]);
    EXPECT_EQ(results<int>(kernel, 3 * size, 3 * size, size, cl::Local(size * sizeof(int))), expected);
  }
}

TEST_P(Language, DividingByZeroDoesNotTrapOrDisturbOthers) {
  const cl::Kernel kernel = kernelOf(
      "kernel void k(global long* out, global int* d) { int i = get_global_id(0); out[i] = INT_MIN / d[i] + 7L % d[i]; "
      "}");
  const std::vector<cl_long> found = results<cl_long>(kernel, 4, 4, cl::NullRange, upload<int>({0, -1, 2, -4}));
  EXPECT_EQ(found[2], (INT32_MIN / 2) + 1);
  EXPECT_EQ(found[3], (INT32_MIN / -4) + 3);
  EXPECT_THAT(results<int>(kernelOf("kernel void k(global int* out, int d) { out[0] = 7 / d; }"), 1, 1, 1, -1),
              ElementsAre(-7));
}

TEST_P(Language, AnIndexKeepsItsWrappingAndTheSizeOfItsElements) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out, global const int* numbers, char small, uchar byte, uint index) {
      global const int* centre = numbers + 256;
      out[0] = centre[small];
      out[1] = centre[(char)(small + 100)];
      out[2] = centre[(char)(small ^ 0x80)];
      out[3] = numbers[byte];
      out[4] = numbers[(uchar)(byte + 64)];
      const uchar4 word = ((global const uchar4*)numbers)[index];
      out[5] = word.x + word.y + word.z;
      out[6] = ((global const uchar*)numbers)[index];
    })");
  std::vector<int> numbers(512);
  std::iota(numbers.begin(), numbers.end(), 0);
  EXPECT_THAT(results<int>(kernel, 7, 1, 1, upload(numbers), cl_char{-5}, cl_uchar{3}, 40U),
              ElementsAre(251, 351, 379, 3, 67, 40, 10));
  EXPECT_THAT(results<int>(kernel, 7, 1, 1, upload(numbers), cl_char{50}, cl_uchar{200}, 8U),
              ElementsAre(306, 150, 178, 200, 8, 8, 2));
}

TEST_P(Language, ALargePrivateArrayWorksOrIsRefused) {
  const cl::Kernel kernel = kernelOf(
      "kernel void k(global int* out, int n) { int a[8 << 20]; for (int i = 0; i < n; ++i) a[i * 8191] = i; out[0] = "
      "a[(n - 1) * 8191]; }");
  std::vector<int> found{999};
  EXPECT_THAT(codeOf([&] { found = results<int>(kernel, 1, 1, 1, 1000); }),
              testing::AnyOf(CL_SUCCESS, CL_OUT_OF_RESOURCES, CL_MEM_OBJECT_ALLOCATION_FAILURE));
  EXPECT_THAT(found, ElementsAre(999));
}

TEST_P(Language, AtomicsCountEveryWorkItemOnce) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* slots, global int* next, global atomic_float* sum, global long* most) {
      local int count;
      if (get_local_id(0) == 0) count = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_global_id(0) % 3 != 0) slots[atomic_inc(next)] += 1 + (atomic_inc(&count) >= 100);
      atomic_fetch_add(sum, 0.5f);
      atom_max(most, (long)get_global_id(0) << 32);
    })",
                                     kVersion3);
  const cl::Buffer sum = zeros<float>(1);
  const cl::Buffer most = zeros<cl_long>(1);
  EXPECT_THAT(results<int>(kernel, 2000, 3000, 100, zeros<int>(1), sum, most), Each(1));
  EXPECT_THAT(download<float>(sum), ElementsAre(1500));
  EXPECT_THAT(download<cl_long>(most), ElementsAre(cl_long{2999} << 32));
}

TEST_P(Language, PrintfFormatsScalarsVectorsAndStrings) {
  const cl::Kernel kernel = kernelOf(R"(kernel void k(int n) {
    printf("%5d|%-4s|%c|%%|%hhu|%lx|%.2f|%v4hlg|%#v2hx|%s\n", n, "ab", 'z', 257, 1UL << 40, 1.005f, (float4)(1, 2.5f, -3, 1e10f), (ushort2)(10, 11), n > 0 ? "yes" : "no");
  })");
  testing::internal::CaptureStdout();
  launch(kernel, 1, 1, 42).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "   42|ab  |z|%|1|10000000000|1.00|1,2.5,-3,1e+10|0xa,0xb|yes\n");
}

TEST_P(Language, ImagesAreSampledAndWritten) {
  std::vector<cl_uchar> pixels{0, 51, 102, 255};
  const cl::Image2D in(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_UNORM_INT8}, 2, 2, 0, pixels.data());
  const cl::Image3D written(context, CL_MEM_WRITE_ONLY, {CL_RG, CL_SIGNED_INT16}, 1, 1, 2);
  const cl::Kernel kernel = kernelOf(R"(
    constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void k(global float* out, read_only image2d_t in, sampler_t repeating, write_only image3d_t volume) {
      out[0] = read_imagef(in, (int2)(1, 1)).x;
      out[1] = read_imagef(in, border, (int2)(2, 1)).x;
      out[2] = read_imagef(in, border, (int2)(2, 1)).w;
      out[3] = read_imagef(in, repeating, (float2)(1.5f, 0.25f)).x;
      out[4] = read_imagef(in, repeating, (float2)(0, 0)).x;
      write_imagei(volume, (int4)(0, 0, 1, 0), (int4)(-40000, get_image_width(in), 0, 0));
    })");
  EXPECT_THAT(
      results<float>(kernel, 5, 1, 1, in, cl::Sampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR), written),
      testing::Pointwise(testing::FloatNear(1e-3F), std::vector{1.0F, 0.0F, 1.0F, 0.1F, 0.4F}));
  std::array<cl_short, 2> pixel{};
  queue.enqueueReadImage(written, CL_TRUE, {0, 0, 1}, {1, 1, 1}, 0, 0, pixel.data());
  EXPECT_THAT(pixel, ElementsAre(-32768, 2));
}

TEST_P(Language, SubGroupsAndWorkGroupCollectivesSpanRowsAndRemainders) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out) {
      const int i = get_local_linear_id(), lane = get_sub_group_local_id(), size = get_sub_group_size(), first = i - lane;
      const bool right = sub_group_reduce_add(i) == first * size + size * (size - 1) / 2 && sub_group_broadcast(i, 0) == first &&
                         sub_group_reduce_min(3 - i) == 4 - first - size && sub_group_reduce_max((short)(3 - i)) == 3 - first &&
                         sub_group_reduce_min(lane - 1U) == (size > 1 ? 0 : UINT_MAX) &&
                         sub_group_shuffle(i, size - 1 - lane) == first + size - 1 - lane &&
                         sub_group_ballot_bit_count(sub_group_ballot(lane % 2)) == size / 2;
      const int before = work_group_scan_exclusive_add(2);
      out[i] = work_group_all(right) ? before : -1;
    })",
                                     kVersion3);
  for (const auto& [width, height] : {std::pair(64, 2), std::pair(7, 11), std::pair(50, 1)}) {
    std::vector<int> expected(static_cast<size_t>(width) * height);
    std::ranges::generate(expected, [next = -2]() mutable { return next += 2; });
    const cl::NDRange group(width, height);
    EXPECT_EQ(results<int>(kernel, expected.size(), group, group), expected);
  }
}

TEST_P(Language, WorkGroupCollectivesInALoopMatchTheModel) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global long4* out, global const int* in, int rounds) {
      const size_t at = get_group_id(0) * get_local_size(0) * get_local_size(1) * get_local_size(2) + get_local_linear_id();
      long4 found = 0;
      for (int round = 1; round <= rounds; ++round) {
        const int value = in[at] * round;
        found += (long4)(work_group_reduce_add((float)value), work_group_reduce_min((long)value),
                         work_group_scan_inclusive_max(value), work_group_scan_exclusive_add((double)value));
      }
      if (get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id() == get_local_linear_id()) out[at] = found;
    })",
                                     kVersion3);
  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    const size_t width = round % 2 == 0 ? 16 * (1 + (random() % 4)) : 1 + (random() % 64);
    const cl::NDRange group(width, 1 + (random() % 4), 1 + (random() % 4));
    const size_t items = width * group[1] * group[2];
    std::vector<int> in(3 * items);
    std::ranges::generate(in, [&] { return static_cast<int>(random() % 2001) - 1000; });
    std::vector<cl_long> expected;
    for (size_t at = 0; at < in.size(); ++at) {
      const std::span all(&in[at - (at % items)], items);
      const std::span before = all.first(at % items);
      // The two rounds scale the values by one and by two.
      for (const cl_long once :
           {std::reduce(all.begin(), all.end()), std::ranges::min(all), std::ranges::max(all.first(before.size() + 1)),
            std::reduce(before.begin(), before.end())})
        expected.push_back(3 * once);
    }
    ASSERT_EQ(results<cl_long>(kernel, expected.size(), {3 * width, group[1], group[2]}, group, upload(in), 2),
              expected)
        << width << " by " << group[1] << " by " << group[2];
  }
}

TEST_P(Language, EverySrgbLevelIsDecodedClosely) {
  std::vector<cl_uint> pixels(256);
  std::iota(pixels.begin(), pixels.end(), 0);
  const cl::Image1D image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, {CL_sRGBA, CL_UNORM_INT8}, 256,
                          pixels.data());
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global float* out, read_only image1d_t in) {
      out[get_global_id(0)] = read_imagef(in, (int)get_global_id(0)).x;
    })");
  const std::vector<float> found = results<float>(kernel, 256, 256, cl::NullRange, image);
  for (const cl_uint level : pixels) {
    const double stored = level / 255.0;
    const double linear = stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
    EXPECT_NEAR(found[level], linear, 4e-6 * linear) << level;
  }
  EXPECT_EQ(found.back(), 1);
}

TEST_P(Language, SubGroupFunctionsAreDeclaredInEveryVersionFrom2) {
  for (const char* version : {"-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CLC++", "-cl-std=CLC++2021"}) {
    const cl::Kernel kernel = kernelOf("kernel void k(global int* out) { *out = sub_group_reduce_add(1); }", version);
    EXPECT_THAT(results<int>(kernel, 1, 3, 3), ElementsAre(3)) << version;
  }
}

TEST_P(Language, TheHighHalfOfAProductIsNotRegroupedWithLaterFactors) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint* out, global const uint* in, int n) {
      const uint a = in[get_global_id(0)];
      #pragma unroll 1
      for (int i = 0; i < n; ++i) out[i] = mul_hi(a, in[i + get_global_id(0)]) * 1000;
    })");
  EXPECT_THAT(results<cl_uint>(kernel, 3, 1, 1, upload<cl_uint>({1 << 16, 3 << 16, 5}), 3), ElementsAre(1000, 3000, 0));
}

TEST_P(Language, TheHighHalfOfAWidenedShortIsItsSign) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global short* out, global const short* in, int other) {
      const int i = get_global_id(0);
      out[i] = as_short2(i > 0 ? in[i] : other).y * (short)77;
    })");
  EXPECT_THAT(results<cl_short>(kernel, 3, 3, 3, upload<cl_short>({0, 5, -5}), 2 << 16), ElementsAre(154, 0, -77));
}

TEST_P(Language, ANegatedZeroArgumentHasItsSignBitSet) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global double* out, float x, double y) {
      out[0] = as_int(-x) < 0 ? 1 / -x : 5;
      out[1] = as_long(-y) < 0 ? 1 / -y : 5;
      out[2] = copysign((float)out[0], -x);
      out[3] = copysign(out[1], -y);
    })");
  EXPECT_THAT(results<double>(kernel, 4, 1, 1, 0.0F, 0.0), Each(-INFINITY));
}

TEST_P(Language, AChoiceBetweenOneAndMinusZeroKeepsTheSign) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global float2* out, global const float* in) {
      const int i = get_global_id(0);
      out[i] = (float2)(in[i] > 2 ? 1.0f : -0.0f, in[i] < 3 ? -0.0f : -1.0f);
    })");
  EXPECT_THAT(results<cl_uint>(kernel, 4, 2, 2, upload<float>({0, 5})),
              ElementsAre(0x80000000, 0x80000000, 0x3f800000, 0xbf800000));
}

TEST_P(Language, DotProductsOfBytesHonourEachSign) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out, uint a, uint b) {
      out[0] = dot(as_uchar4(a), as_uchar4(b));
      out[1] = dot(as_char4(a), as_char4(b));
      out[2] = dot(as_uchar4(a), as_char4(b));
      out[3] = dot(as_char4(a), as_uchar4(b));
    })",
                                     kVersion3);
  EXPECT_THAT(results<int>(kernel, 4, 1, 1, 0x020000ff, 0x030000fe), ElementsAre(64776, 8, -504, -248));
}

TEST_P(Language, StoringTheLowBitsOfAFloatDoesNotConvertIt) {
  const cl::Kernel kernel = kernelOf(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global uint* out, float x) {
      *(global uchar*)out = as_uint(x + 0x1p23f);
      *(global ushort*)(out + 1) = as_uint(2 * x + 0x1p23f);
      out[2] = as_ulong(x + 0x1p52);
      *(global uchar2*)(out + 3) = (uchar2)(as_ushort((half)x + 1024), as_ushort((half)x + 1025));
    })");
  EXPECT_THAT(results<cl_uint>(kernel, 4, 1, 1, 5.0F), ElementsAre(5, 10, 5, 0x0605));
}

TEST_P(Language, ProgramScopeVariablesAreSharedByKernels) {
  const cl::Program program = target->build(R"(
    global int counts[3] = {1, 2, 3};
    global int* global last = &counts[2];
    int which(int* pointer) { return to_global(pointer) ? 100 : to_local(pointer) ? 200 : 300; }
    kernel void bump() { *last += 10; }
    kernel void show(global int* out, int n) {
      local int shared;
      int own;
      int* pointers[] = {counts, &shared, &own};
      for (int i = 0; i < n; ++i) out[i] = counts[i] + which(pointers[i]);
    })",
                                            kVersion3);
  launch({program, "bump"}, 1, 1);
  EXPECT_THAT(results<int>({program, "show"}, 3, 1, 1, 3), ElementsAre(101, 202, 313));
}

TEST_P(Language, ANullPointerIsNullInEveryAddressSpace) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out, local int* some) {
      local int* named = get_global_id(0) % 2 ? some : NULL;
      int* general = named;
      out[get_global_id(0)] = (general == NULL) + 2 * ((local int*)general == NULL);
    })",
                                     kVersion3);
  EXPECT_THAT(results<int>(kernel, 2, 2, 2, cl::Local(4)), ElementsAre(3, 0));
}

TEST_P(Language, NanAndHugeValuesSaturateAndIndexNoTable) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global int* out, global double* in) {
      const double x = in[get_global_id(0)];
      out[get_global_id(0)] = isfinite(cosh(x)) || isfinite(sinh(x)) ? -1 : convert_int_sat(x);
    })");
  EXPECT_THAT(results<int>(kernel, 3, 3, 3, upload<double>({std::nan(""), 1e300, -1e300})),
              ElementsAre(0, INT32_MAX, INT32_MIN));
}

TEST_P(Language, IntegerExtensionsWorkOnBitsAndPackedBytes) {
  const cl::Kernel kernel = kernelOf(R"(
    kernel void k(global uint* out, uint x) {
      out[0] = bit_reverse(x);
      out[1] = bitfield_insert(x, 0xffu, 4, 8);
      out[2] = bitfield_extract_unsigned(x, 8, 12);
      out[3] = dot_4x8packed_uu_uint(x, x);
    })",
                                     kVersion3);
  EXPECT_THAT(results<cl_uint>(kernel, 4, 1, 1, 0x01020304), ElementsAre(0x20c04080, 0x01020ff4, 0x203, 30));
}

TEST_P(Language, HalfArithmeticAndRoundingModesAreExact) {
  const cl::Kernel kernel = kernelOf(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global half* out, float x, double y) {
      vstore_half_rtz(x, 0, out);
      vstore_half_rtp(x, 1, out);
      vstore_half(y, 2, out);
      vstore2((half2)(1.5h, -2.0h) * (half)x, 0, out + 3);
    })");
  EXPECT_THAT(results<cl_ushort>(kernel, 5, 1, 1, 1.0001F, 1 + 0x1p-11 + 0x1p-40),
              ElementsAre(0x3c00, 0x3c01, 0x3c01, 0x3e00, 0xc000));
}

TEST_P(Language, SharedVirtualMemoryHoldsPointers) {
  struct Node {
    Node* next;
    int value;
  };
  auto* nodes = static_cast<Node*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 2 * sizeof(Node), 0));
  ASSERT_NE(nodes, nullptr);
  queue.enqueueMapSVM(nodes, CL_TRUE, CL_MAP_WRITE, 2 * sizeof(Node));
  nodes[0] = {&nodes[1], 5};
  nodes[1] = {nullptr, 6};
  queue.enqueueUnmapSVM(nodes);
  const cl::Kernel kernel = kernelOf(R"(
    typedef struct Node { global struct Node* next; int value; } Node;
    kernel void k(global int* out, global Node* node) { for (; node; node = node->next) *out += node->value; })");
  EXPECT_THAT(results<int>(kernel, 1, 1, 1, nodes), ElementsAre(11));
  clSVMFree(context(), nodes);
}

}  // namespace
}  // namespace cruller::test
