// What programs find through the loader, and whether it works.

#include <dlfcn.h>

#include "benchmark/target.hpp"
#include "support/settings.hpp"
#include "tools/doctor/checks.hpp"

namespace cruller::tools::doctor {
namespace {

// Each platform and each device is an entry of this many fields: its kind, platform, name and PCI address.
constexpr size_t kEntryFields = 4;

Fields askForListing() {
  Fields fields;
  std::vector<cl::Platform> platforms;
  if (cl_uint count = 0; clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms)
    fields.insert(fields.end(), {"platform", platform.getInfo<CL_PLATFORM_NAME>(), "", ""});
  for (const cl::Device& device : bench::allDevices()) {
    cl_device_pci_bus_info_khr at{};
    const bool isGpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
    const bool isOnPci = device.getInfo<CL_DEVICE_EXTENSIONS>().contains("cl_khr_pci_bus_info") &&
                         clGetDeviceInfo(device(), CL_DEVICE_PCI_BUS_INFO_KHR, sizeof at, &at, nullptr) == CL_SUCCESS;
    fields.insert(fields.end(),
                  {isGpu ? "gpu" : "other", bench::platformNameOf(device), device.getInfo<CL_DEVICE_NAME>(),
                   isOnPci ? pciAddress(at.pci_domain, at.pci_bus, at.pci_device, at.pci_function) : ""});
  }
  return fields;
}

/// For loaders that have cl_loader_info.
Fields askLoaderAboutItself() {
  constexpr cl_uint kVersion = 2;
  constexpr cl_uint kVendor = 4;
  const auto query = reinterpret_cast<cl_int (*)(cl_uint, size_t, void*, size_t*)>(
      clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD"));
  Fields fields;
  for (const cl_uint what : {kVendor, kVersion}) {
    std::array<char, 256> text{};
    if (query != nullptr && query(what, text.size() - 1, text.data(), nullptr) == CL_SUCCESS)
      fields.emplace_back(text.data());
  }
  return fields;
}

Fields runSmallKernel(size_t deviceIndex) {
  constexpr cl_uint kCount = 4096;
  const bench::Target target(bench::allDevices().at(deviceIndex));
  cl::Kernel kernel(target.build("kernel void k(global uint* a) { a[get_global_id(0)] *= (uint)get_global_id(0); }"),
                    "k");
  std::vector<cl_uint> values(kCount, 3);
  const cl::Buffer buffer(target.context, CL_MEM_COPY_HOST_PTR, kCount * sizeof(cl_uint), values.data());
  kernel.setArg(0, buffer);
  target.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kCount);
  target.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, kCount * sizeof(cl_uint), values.data());
  for (cl_uint index = 0; index < kCount; ++index) {
    if (values[index] != 3 * index)
      throw std::runtime_error(format("result {} is {}, not {}", index, values[index], 3 * index));
  }
  return {};
}

std::string remedyForFailedKernel(const Listing::Device& device) {
  if (device.platform != kCruller) return "this is not Cruller's device; update or remove that platform's driver";
  if (device.isGpu) return "look in `nvidia-smi` for a full GPU, an exclusive compute mode or errors, and in `dmesg`";
  return "kernels need threads and executable memory; see `ulimit -a`, and any SELinux or seccomp policy";
}

}  // namespace

Listing listThroughLoader() {
  const Probe found = probe(&askForListing, "debug");
  Listing listing;
  listing.failure = found.failure;
  for (auto entry = found.answer.begin(); entry != found.answer.end(); entry += kEntryFields) {
    if (entry[0] == "platform") {
      listing.platforms.push_back(entry[1]);
    } else {
      listing.devices.push_back({entry[1], entry[2], entry[0] == "gpu", entry[3]});
    }
  }
  for (const std::string_view message : found.driverLog()) {
    if (message.starts_with("no NVIDIA GPU")) listing.gpuRefusals.emplace_back(message);
    if (message.starts_with("CRULLER_")) listing.complaints.emplace_back(message);
  }
  return listing;
}

void checkLoader(Report& report, const Listing& listing) {
  report.section("OpenCL loader");
  const std::string file = fileOf(symbolOf(RTLD_DEFAULT, "clGetPlatformIDs"));
  if (!listing.failure.empty()) {
    report.problem(format("{} cannot list the devices: {}", file, listing.failure),
                   "a driver is at fault; take away .icd files, starting with any that is marked below");
    return;
  }
  const Fields identity = probe(&askLoaderAboutItself).answer;
  report.ok(identity.empty() ? file : format("{} ({})", file, join(identity, ", ")));
  if (const std::string layers = environment("OPENCL_LAYERS"); !layers.empty())
    report.note(format("OPENCL_LAYERS puts {} between programs and drivers", layers));
  if (listing.has(kCruller) && listing.platforms.front() != kCruller) {
    report.note(format("the first platform is \"{}\", and many programs take the first", listing.platforms.front()),
                "choose Cruller in the program, or unset OCL_ICD_FILENAMES and point OCL_ICD_VENDORS at a\n"
                "folder that holds only cruller.icd");
  }
}

void checkDevices(Report& report, const Listing& listing) {
  report.section("OpenCL devices");
  for (const std::string& complaint : listing.complaints)
    report.problem(complaint, "correct the setting or unset it; `cruller env` gives the values that it takes");
  const bool hasNone = std::ranges::count(listing.devices, kCruller, &Listing::Device::platform) == 0;
  if (listing.has(kCruller) && hasNone) {
    report.problem(format("Cruller has no device with {}={}", settings::kDevices.name, settings::kDevices.text()),
                   format("unset {}", settings::kDevices.name));
  }
  if (listing.devices.empty()) report.note("programs find no device");

  for (size_t index = 0; index < listing.devices.size(); ++index) {
    const Listing::Device& device = listing.devices[index];
    const std::string name = format("{}: {}{}", device.platform, device.isGpu ? "GPU " : "", device.name);
    const Probe run = probe([&] { return runSmallKernel(index); });
    if (run.failure.empty()) {
      report.ok(name + " ran a kernel correctly");
    } else {
      report.problem(format("{} cannot run a kernel: {}\n{}", name, run.failure, join(run.driverLog(), "\n")),
                     remedyForFailedKernel(device));
    }
  }
}

}  // namespace cruller::tools::doctor
