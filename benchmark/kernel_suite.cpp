#include "benchmark/kernel_case.hpp"

namespace cruller::bench {
namespace {

using enum Element;

Data in(Element element, size_t count, uint32_t bound = 0) { return {Data::Role::Input, element, count, bound}; }
Data out(Element element, size_t count) { return {Data::Role::Output, element, count}; }
Data both(Element element, size_t count) { return {Data::Role::Both, element, count}; }
Data picture(Data::Role role, size_t side) { return {role, Byte, 4 * side * side, 0, {side, side, 1}}; }
Data cube(size_t side) { return {Data::Role::Input, Float, side * side * side, 0, {side, side, side}, CL_R}; }
int number(size_t value) { return static_cast<int>(value); }

/// `zoom` multiplies the sides of squares, so that a GPU has enough to do.
std::vector<KernelCase> applicationCases(size_t zoom) {
  const size_t side = 1024 * zoom;
  const size_t n = side * side;
  const size_t matrix = 512 * zoom;
  const size_t bodies = 2048 * zoom * zoom;
  const size_t edge = zoom == 1 ? 128 : 256;
  const cl::NDRange any = cl::NullRange;
  const cl::NDRange square(side, side);
  const auto product = [&](const char* name, const cl::NDRange& local) {
    return KernelCase{
        name,
        {matrix, matrix},
        local,
        {out(Float, matrix * matrix), in(Float, matrix * matrix), in(Float, matrix * matrix), number(matrix)}};
  };
  // Sampling hardware keeps only 8 bits of a filter's weights.
  constexpr double kFiltered = 1e-2;
  return {
      {"saxpy", 2 * n, any, {both(Float, 2 * n), in(Float, 2 * n), 0.5F, number(2 * n)}},
      {"triad4", n / 2, any, {out(Float, 2 * n), in(Float, 2 * n), in(Float, 2 * n), 3.0F}},
      {"reduce_tree", n, 256, {out(Float, n / 256), in(Float, 2 * n), cl::Local(1024)}},
      {"dot_strided", n / 32, 256, {out(Float, n / 32), in(Float, 2 * n), in(Float, 2 * n), number(2 * n)}},
      {"scan_group", n, 256, {out(Word, n), in(Word, n)}},
      {"bitonic_sort", n / 4, 256, {out(Word, n / 4), in(Word, n / 4), cl::Local(1024)}},
      product("matmul_plain", any),
      product("matmul_tiled", {16, 16}),
      {"transpose", square, {16, 16}, {out(Float, n), in(Float, n), number(side)}},
      {"sparse_rows",
       n / 8,
       any,
       {out(Float, n / 8), in(Float, 2 * n), in(Word, 2 * n, n / 8), in(Word, n / 8, 17), in(Float, n / 8)}},
      {"jacobi", square, any, {out(Float, n), in(Float, n), number(side), number(side)}},
      {"convolve", square, {16, 16}, {out(Float, n), in(Float, n), in(Float, 25), number(side), number(side), 2}},
      {"nbody", bodies, 128, {out(Float, 4 * bodies), in(Float, 4 * bodies), number(bodies)}},
      {"integrate", n / 2, any, {both(Float, 2 * n), both(Float, 2 * n), 0.01F}, 1e-4, 1e-4},
      {"kmeans_assign", n / 8, any, {out(Word, n / 8), in(Float, n), in(Float, 128), number(n / 8), 16, 8}, 0, 1e-3},
      {"mandelbrot", square, any, {out(Word, n), number(side), 256}, 0, 1e-2},
      {"black_scholes", n, any, {out(Float, n), in(Float, n), in(Float, n)}},
      {"waves_float", n, any, {out(Float, n), in(Float, n)}},
      {"waves_double", n, any, {out(Float, n), in(Float, n)}},
      {"fft_pass", n / 2, any, {out(Float, 2 * n), in(Float, 2 * n), 256}},
      {"sha1_block", n / 4, any, {out(Word, n / 4), in(Word, n / 4)}},
      {"monte_carlo", n / 32, any, {out(Word, n / 32), 256}},
      {"histogram", n / 64, 256, {out(Word, 256), in(Byte, 4 * n), number(4 * n)}},
      {"blend_pixels", n, any, {out(Byte, 4 * n), in(Byte, 4 * n), in(Byte, 4 * n)}, 1},
      {"sobel", {2 * side, 2 * side}, any, {out(Byte, 4 * n), in(Byte, 4 * n), number(2 * side), number(2 * side)}},
      {"image_blur", square, any, {picture(Data::Role::Output, side), picture(Data::Role::Input, side)}, 1},
      {"image_rotate",
       square,
       any,
       {picture(Data::Role::Output, side), picture(Data::Role::Input, side), 0.96F, 0.28F},
       2},
      {"volume_gradient", {edge, edge, edge}, any, {out(Float, edge * edge * edge), cube(edge)}},
      {"volume_rays", {side / 4, side / 4}, any, {out(Float, n / 16), cube(edge), 64}, kFiltered},
      {"life", square, any, {out(Byte, n), in(Byte, n), number(side)}, 0},
      {"median", square, {16, 16}, {out(Float, n), in(Float, n), number(side)}},
      {"softmax", n / 4, 64, {out(Float, n), in(Float, n), cl::Local(256)}},
      {"search", n / 4, any, {out(Word, n / 4), in(Float, n / 4), in(Float, 4096), 4096}, 0},
      {"spheres", {side / 2, side / 2}, any, {out(Float, n / 4), in(Float, 128), 32}, 1e-3, 1e-2},
      {"crc", n / 64, any, {out(Word, n / 64), in(Byte, n), 64}, 0},
      {"fir", n / 2, any, {out(Float, n / 2), in(Float, n), in(Float, 48), 48}},
      {"yuv", {side, side}, any, {out(Byte, 4 * n), in(Byte, n), in(Byte, n / 2), number(side)}, 1},
      {"collatz", n / 8, any, {out(Word, n / 8)}, 0},
      {"bilateral", {side / 2, side / 2}, {8, 8}, {out(Float, n / 4), in(Float, n / 4), number(side / 2), 3}},
  };
}

/// The driver was not tuned on these, so they show how its speed carries over.
std::vector<KernelCase> heldOutCases(size_t zoom) {
  const size_t side = 1024 * zoom;
  const size_t n = side * side;
  const size_t edge = zoom == 1 ? 128 : 256;
  const cl::NDRange any = cl::NullRange;
  const cl::NDRange square(side, side);
  return {
      {"held_out_gelu", n, any, {out(Float, n), in(Float, n), in(Float, 768), 768}},
      {"held_out_layer_norm", n / 4, 128, {out(Float, n), in(Float, n)}},
      {"held_out_heat_3d",
       {edge, edge, edge},
       any,
       {out(Float, edge * edge * edge), in(Float, edge * edge * edge), number(edge)}},
      {"held_out_counter_random", n, any, {out(Word, 2 * n), 7}, 0},
      {"held_out_block_match",
       {side / 8, side / 8},
       any,
       {out(Word, n / 64), in(Byte, n), in(Byte, n + 8), number(side)},
       0},
      {"held_out_lennard_jones",
       n / 16,
       64,
       {out(Float, n / 16), in(Float, n / 4), in(Word, 2 * n, n / 16), 32},
       1e-4,
       1e-3},
      {"held_out_haversine", n / 2, any, {out(Float, n / 2), in(Float, n)}},
      {"held_out_matrix_vector", n / 256, any, {out(Float, n / 256), in(Float, 2 * n), in(Float, 512), 512}},
      {"held_out_edit_distance", n / 8, any, {out(Word, n / 8), in(Byte, n / 8 * 12), in(Byte, 12)}, 0},
      {"held_out_tone_map",
       square,
       any,
       {picture(Data::Role::Output, side), picture(Data::Role::Input, side), 3.0F},
       1},
  };
}

constexpr const char* kFromSpirv = "hash from SPIR-V";
constexpr const char* kInCxx = "hash in C++ for OpenCL";

std::vector<KernelCase> featureCases(size_t zoom) {
  const size_t n = kMiB * zoom * zoom;
  const cl::NDRange any = cl::NullRange;
  const auto reduction = [&](const char* name) { return KernelCase{name, n, 256, {out(Word, n / 256), in(Word, n)}}; };
  const auto iteration = [&](const char* name, double tolerance) {
    return KernelCase{name, n / 2, any, {out(Float, n), in(Float, n)}, tolerance};
  };
  const auto hashing = [&](const char* name, const cl::NDRange& local = cl::NullRange,
                           Data::Home home = Data::Home::Own) {
    std::array arrays{out(Word, n), in(Word, n)};
    for (Data& array : arrays) array.home = home;
    return KernelCase{name, n, local, {arrays[0], arrays[1]}};
  };
  const size_t side = 1024 * zoom;
  const auto reading = [&](const char* name, cl_channel_order order, Data::Home home = Data::Home::Own) {
    const bool isDepth = order == CL_DEPTH;
    const Data image{Data::Role::Input, isDepth ? Float : Byte, isDepth ? n : 4 * n, 0, {side, side, 1}, order, home};
    return KernelCase{name, {side, side}, any, {out(Float, n), image}, 1e-3};
  };
  return {
      reduction("reduce_local"),
      reduction("reduce_sub_groups"),
      reduction("reduce_work_group"),
      iteration("iterate_float2", 1e-4),
      iteration("iterate_half2", 1e-2),
      {"scatter_float_atomics", n / 4, any, {out(Float, 65536), in(Word, n / 4, 65536)}},
      {"dot_packed_bytes", n, any, {out(Word, n), in(Word, n + 32), in(Word, 32)}},
      {"reverse_bits", n, any, {out(Word, n), in(Word, n)}},
      hashing("exchange_lanes", 256),
      hashing("hash"),
      hashing(kFromSpirv),
      hashing(kInCxx),
      hashing("hash on shared virtual memory", any, Data::Home::SharedMemory),
      hashing("hash with a smaller last group", 224),
      hashing("hash_generic_and_global"),
      reading("read_pixels", CL_RGBA),
      reading("read_pixels of a buffer", CL_RGBA, Data::Home::Buffer),
      reading("read_pixels in sRGB", CL_sRGBA),
      reading("read_depths", CL_DEPTH),
      {"invert_in_place", {side, side}, any, {picture(Data::Role::Both, side)}, 1},
  };
}

}  // namespace

std::vector<Case> featureSuite(const SuiteOptions& options) {
  std::vector<Case> cases;
  for (const KernelCase& launch : featureCases(options.isGpu ? 4 : 1)) {
    cases.push_back(makeKernelCase(launch, featureKernels(), launch.name == kInCxx ? "-cl-std=CLC++" : "-cl-std=CL3.0",
                                   launch.name == kFromSpirv ? hashInSpirv() : ""));
  }
  return cases;
}

std::vector<Case> kernelSuite(const SuiteOptions& options) {
  std::vector<Case> cases;
  for (const KernelCase& launch : applicationCases(options.isGpu ? 4 : 1))
    cases.push_back(makeKernelCase(launch, applicationKernels()));
  for (const KernelCase& launch : heldOutCases(options.isGpu ? 4 : 1)) {
    cases.push_back(makeKernelCase(launch, heldOutKernels()));
    cases.back().isInGeomean = false;
  }
  return cases;
}

}  // namespace cruller::bench
