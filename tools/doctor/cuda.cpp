// The CUDA driver, through which Cruller reaches NVIDIA GPUs.

#include "support/settings.hpp"
#include "tools/doctor/checks.hpp"
#include "tools/doctor/device_node.hpp"

namespace cruller::tools::doctor {
namespace {

// Results of cuInit.
constexpr int kStubLibrary = 34;
constexpr int kNoDevice = 100;
constexpr int kSystemNotReady = 802;
constexpr int kDriverMismatch = 803;
constexpr int kNoForwardCompatibility = 804;

constexpr const char* kControlNode = "/dev/nvidiactl";
constexpr const char* kVisibleDevices = "CUDA_VISIBLE_DEVICES";

/// The library's file, its version, the result of starting it as a number and in words, and the number of GPUs.
Fields askCuda() {
  void* library = openLibrary("libcuda.so.1");
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(symbolOf(library, name))(arguments...);
  };
  int version = 0;
  int count = 0;
  const char* words = nullptr;
  const int result = call("cuInit", 0U);
  call("cuGetErrorString", result, &words);
  call("cuDriverGetVersion", &version);
  if (result == 0) call("cuDeviceGetCount", &count);
  return {fileOf(symbolOf(library, "cuInit")), format("{}.{}", version / 1000, version % 1000 / 10),
          std::to_string(result), words != nullptr ? words : "no description", std::to_string(count)};
}

std::string remedyForStart(int result) {
  switch (result) {
    case kStubLibrary:
      return "this is the CUDA toolkit's stub, meant only for linking; take its folder off LD_LIBRARY_PATH";
    case kSystemNotReady: return "start the GPUs' services; a machine with NVSwitch needs nvidia-fabricmanager";
    case kDriverMismatch:
      return "the library and the kernel module are of different versions; reboot after updating the driver,\n"
             "and keep the driver's libraries out of container images";
    case kNoForwardCompatibility: return "take the cuda-compat folder off LD_LIBRARY_PATH, or update the driver";
    default: break;
  }
  if (const char* visible = secure_getenv(kVisibleDevices); visible != nullptr && result == kNoDevice)
    return format("unset {}, which is '{}'", kVisibleDevices, visible);
  for (const char* path : {kControlNode, "/dev/nvidia-uvm"}) {
    const DeviceNode node(path);
    if (!node.exists)
      return format("{} is missing; run `sudo nvidia-modprobe -u -c 0`, or start the container with --gpus all", path);
    if (!node.remedy.empty()) return format("CUDA needs {}:\n{}", node.description, node.remedy);
  }
  return "see what `nvidia-smi` and `dmesg` say; after a suspend or a fault, reload nvidia_uvm or reboot";
}

}  // namespace

void checkCuda(Report& report, const Listing& listing, const std::vector<Adapter>& adapters) {
  report.section("CUDA driver");
  // A sandbox may pass the GPU's device files through and hide its bus.
  const bool expectsGpu =
      std::ranges::count(adapters, kNvidia, &Adapter::vendorId) != 0 || DeviceNode(kControlNode).exists;
  const Probe cuda = probe(&askCuda);
  if (!cuda.failure.empty()) {
    if (!expectsGpu) return report.note("none is usable, and only an NVIDIA GPU would need one\n" + cuda.failure);
    return report.problem(cuda.failure,
                          "install NVIDIA's driver with its CUDA library (libcuda1 on Debian); start a container\n"
                          "with --gpus all, and with compute in NVIDIA_DRIVER_CAPABILITIES");
  }
  const std::string& file = cuda.answer.at(0);
  if (const int result = std::stoi(cuda.answer.at(2))) {
    return report.problemIf(expectsGpu,
                            format("{} does not start: {} (CUDA error {})", file, cuda.answer.at(3), result),
                            remedyForStart(result));
  }
  const int count = std::stoi(cuda.answer.at(4));
  report.ok(format("{} is for CUDA {}, and offers {} GPU{}", file, cuda.answer.at(1), count, count == 1 ? "" : "s"));
  if (const std::string visible = environment(kVisibleDevices); !visible.empty())
    report.note(format("{}={} chooses which", kVisibleDevices, visible));

  for (const std::string& refusal : listing.gpuRefusals) {
    report.problem("Cruller has " + refusal,
                   "update NVIDIA's driver if it is too old; a GPU that is too old needs NVIDIA's own OpenCL driver");
  }
  // Cruller gives a reason for each GPU that it passes over, unless it never looked.
  if (count > 0 && listing.has(kCruller) && !listing.hasCrullerGpu() && listing.gpuRefusals.empty()) {
    report.problem(format("{}={} hides the GPUs", settings::kDevices.name, settings::kDevices.text()),
                   format("unset {}", settings::kDevices.name));
  }
}

}  // namespace cruller::tools::doctor
