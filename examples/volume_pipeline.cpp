// Crops a volume out of a larger scan, smooths it, resamples it and counts its bright voxels, on every OpenCL device.
// The same steps on the host check each result.

#include <algorithm>
#include <cmath>
#include <cruller/host.hpp>
#include <cstdio>
#include <numeric>
#include <random>

namespace {

using namespace cruller::host;

constexpr Extent kScan{96, 80, 64};
constexpr Origin kCropOrigin{11, 7, 5};
constexpr Extent kCrop{72, 60, 48};
constexpr Extent kResult{50, 45, 64};
constexpr int kRadius = 3;
constexpr float kSigma = 1.2F;
constexpr float kBright = 0.6F;
/// Texture units interpolate with 8-bit weights.
constexpr double kTolerance = 2e-3;

constexpr const char* kKernels = R"(
int3 position(void) { return (int3)(get_global_id(0), get_global_id(1), get_global_id(2)); }
int3 globalSize(void) { return (int3)(get_global_size(0), get_global_size(1), get_global_size(2)); }
int indexOf(int3 at) { return (at.z * globalSize().y + at.y) * globalSize().x + at.x; }

kernel void smooth(global const float* in, global float* out, constant float* weights, int3 axis) {
  float sum = 0;
  for (int tap = -RADIUS; tap <= RADIUS; ++tap) {
    sum += weights[tap + RADIUS] * in[indexOf(clamp(position() + tap * axis, (int3)0, globalSize() - 1))];
  }
  out[indexOf(position())] = sum;
}

kernel void resample(read_only image3d_t in, global float* out) {
  const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  const float3 centre = (convert_float3(position()) + 0.5f) / convert_float3(globalSize());
  out[indexOf(position())] = read_imagef(in, linear, (float4)(centre, 0)).x;
}

kernel void countAbove(global const float* in, float threshold, global uint* count) {
  if (in[indexOf(position())] > threshold) atomic_inc(count);
}
)";

/// A volume on the host, whose edges repeat outwards.
struct Volume {
  template <typename Function>
  Volume(const Extent& extent, const Function& voxelAt) : size(extent) {
    for (size_t z = 0; z < size.depth; ++z) {
      for (size_t y = 0; y < size.height; ++y) {
        for (size_t x = 0; x < size.width; ++x) voxels.push_back(static_cast<float>(voxelAt(Origin{x, y, z})));
      }
    }
  }

  /// The voxel `step` places from `at` along an axis.
  [[nodiscard]] float get(Origin at, size_t axis = 0, long step = 0) const {
    const auto last = static_cast<long>(size.array()[axis]) - 1;
    at[axis] = static_cast<size_t>(std::clamp(static_cast<long>(at[axis]) + step, 0L, last));
    return voxels[(at[2] * size.height + at[1]) * size.width + at[0]];
  }

  Extent size;
  std::vector<float> voxels;
};

/// A ball, with noise.
Volume makeScan() {
  std::minstd_rand random;
  return {kScan, [&](const Origin& at) {
            const auto from = [&](size_t axis, double centre) { return static_cast<double>(at[axis]) - centre; };
            const bool isInside = std::hypot(from(0, 45), from(1, 38), from(2, 30)) < 22;
            return (isInside ? 0.7 : 0.0) + 0.0003 * static_cast<double>(random() % 1000);
          }};
}

std::vector<float> gaussian() {
  std::vector<float> weights;
  for (int tap = -kRadius; tap <= kRadius; ++tap) {
    weights.push_back(std::exp(static_cast<float>(-tap * tap) / (2 * kSigma * kSigma)));
  }
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= total;
  return weights;
}

Volume runOnHost(const Volume& scan) {
  Volume volume(kCrop, [&](const Origin& at) {
    return scan.get({at[0] + kCropOrigin[0], at[1] + kCropOrigin[1], at[2] + kCropOrigin[2]});
  });
  const std::vector<float> weights = gaussian();
  // Both steps are separable, so each axis is smoothed and resampled in turn.
  for (size_t axis = 0; axis < 3; ++axis) {
    const Volume smooth(volume.size, [&](const Origin& at) {
      float sum = 0;
      long tap = -kRadius;
      for (const float weight : weights) sum += weight * volume.get(at, axis, tap++);
      return sum;
    });
    auto size = volume.size.array();
    size[axis] = kResult.array()[axis];
    const double scale = static_cast<double>(kCrop.array()[axis]) / static_cast<double>(size[axis]);
    volume = Volume({size[0], size[1], size[2]}, [&](Origin at) {
      const double place = (static_cast<double>(std::exchange(at[axis], 0)) + 0.5) * scale - 0.5;
      const long below = std::lround(std::floor(place));
      return std::lerp(smooth.get(at, axis, below), smooth.get(at, axis, below + 1), place - std::floor(place));
    });
  }
  return volume;
}

struct Result {
  ResidentImage<float> volume;
  cl_uint brightVoxels;
};

/// On the active device. Nothing blocks until the count is read.
Result runOnDevice(const Volume& scan) {
  const auto source = ProgramSource::fromString(kKernels, {.prefix = "#define RADIUS " + std::to_string(kRadius)});
  KernelManager kernels;
  for (const char* name : {"smooth", "resample", "countAbove"}) kernels.add(name, source);
  kernels.setGlobalSize(kResult.range());
  kernels["smooth"].setGlobalSize(kCrop.range());

  // Only the cropped box travels to the device.
  const Extent box{kCrop.width * sizeof(float), kCrop.height, kCrop.depth};
  const Layout inScan{.origin = {kCropOrigin[0] * sizeof(float), kCropOrigin[1], kCropOrigin[2]},
                      .rowPitch = kScan.width * sizeof(float),
                      .slicePitch = kScan.width * kScan.height * sizeof(float)};
  const Buffer cropped(box.width * box.height * box.depth);
  const cl::Event uploaded = cropped.writeBox(scan.voxels, box, {}, inScan, nonBlocking());

  // Resident images carry their events along, so these launches need no wait lists.
  auto volume = ResidentImage<float>::adopt(cropped, kCrop, uploaded);
  ResidentImage<float> spare(kCrop);
  Temporaries temporaries;
  const TemporaryBlock weights = temporaries.constantBlock(gaussian());
  for (const cl_int3 axis : {cl_int3{{1, 0, 0}}, cl_int3{{0, 1, 0}}, cl_int3{{0, 0, 1}}}) {
    kernels["smooth"].setArguments(volume, spare.as(Access::Overwrite), weights, axis).launch(nonBlocking());
    std::swap(volume, spare);
  }
  temporaries.tieTo(volume.producer());

  // A sampler interpolates, and that takes an image.
  const Argument image = Argument::create(ImageDescription{{CL_R, CL_FLOAT}, kCrop});
  const DeviceCopy smooth = volume.handOut(Access::Read);
  const cl::Event copied =
      Buffer(smooth.memory).copyToImage(image.image(), kCrop, {}, {}, nonBlocking(smooth.waitList));
  volume.usedBy(Access::Read, copied);
  const ResidentImage<float> result(kResult);
  kernels["resample"].setArguments(image, result.as(Access::Overwrite)).launch(nonBlocking({copied}));

  const Argument count = Argument::create(BufferDescription{sizeof(cl_uint)});
  const cl::Event counted = kernels["countAbove"].setArguments(result, kBright, count).launch(nonBlocking());
  return {result, count.read<cl_uint>({counted})[0]};
}

bool check(const Result& result, const Volume& expected) {
  const Pixels<const float> found = result.volume.read();
  double worst = 0;
  size_t wrong = 0;
  for (size_t index = 0; index < found.size(); ++index) {
    const double error = std::abs(found[index] - expected.voxels[index]);
    worst = std::max(worst, error);
    wrong += error <= kTolerance ? 0 : 1;
  }
  const auto bright = std::ranges::count_if(found, [](float voxel) { return voxel > kBright; });
  const bool isRight = wrong == 0 && bright == result.brightVoxels;
  std::printf("  %u bright voxels, largest error %.1e: %s\n", result.brightVoxels, worst,
              isRight ? "matches the host" : "DIFFERS from the host");
  return isRight;
}

}  // namespace

int main() {
  const Volume scan = makeScan();
  const Volume expected = runOnHost(scan);
  int passed = 0;
  int failed = 0;
  for (const cl::Device& id : allDevices()) {
    try {
      const ActiveDevice active{Device(id)};
      const std::string platform = cl::Platform(id.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
      std::printf("%s: %s\n", platform.c_str(), activeDevice().name().c_str());
      if (id.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) {
        std::printf("  skipped: it has no images\n");
        continue;
      }
      ++(check(runOnDevice(scan), expected) ? passed : failed);
    } catch (const Error& error) {
      std::printf("  FAILED: %s\n", error.what());
      ++failed;
    }
  }
  if (passed + failed == 0) std::fprintf(stderr, "there is no OpenCL device with images\n");
  return passed > 0 && failed == 0 ? 0 : 1;
}
