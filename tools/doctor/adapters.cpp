// The display and compute hardware that the kernel knows, and what Cruller makes of each piece.

#include <fcntl.h>
#include <xf86drm.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "support/file.hpp"
#include "tools/doctor/checks.hpp"
#include "tools/doctor/device_node.hpp"

namespace cruller::tools::doctor {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kAmd = 0x1002;
constexpr unsigned kIntel = 0x8086;
constexpr unsigned kDisplayClass = 0x03;
constexpr unsigned kAcceleratorClass = 0x12;

/// Empty if no driver is bound to the device.
std::string boundDriver(const fs::path& device) {
  std::error_code none;
  return fs::read_symlink(device / "driver", none).filename();
}

/// The driver's own name is the better one: sysfs has only the transport's for virtio-gpu, and nothing for vgem. Card
/// nodes are left shut, since opening one can take the display.
std::string kernelDriverOf(const Adapter& adapter) {
  if (!adapter.renderNode.empty()) {
    const File node(open(adapter.renderNode.c_str(), O_RDONLY | O_CLOEXEC));
    const std::unique_ptr<drmVersion, decltype(&drmFreeVersion)> version(drmGetVersion(node.descriptor()),
                                                                         drmFreeVersion);
    if (version && version->name != nullptr) return version->name;
  }
  const fs::path node = adapter.renderNode.empty() ? adapter.cardNode : adapter.renderNode;
  return boundDriver("/sys/class/drm" / node.filename() / "device");
}

Adapter describe(const drmDevice& device) {
  const auto node = [&](int type) { return (device.available_nodes & (1 << type)) != 0 ? device.nodes[type] : ""; };
  Adapter adapter;
  adapter.renderNode = node(DRM_NODE_RENDER);
  adapter.cardNode = node(DRM_NODE_PRIMARY);
  adapter.kernelDriver = kernelDriverOf(adapter);
  if (device.bustype == DRM_BUS_PCI) {
    const drmPciBusInfo& at = *device.businfo.pci;
    adapter.address = pciAddress(at.domain, at.bus, at.dev, at.func);
    adapter.vendorId = device.deviceinfo.pci->vendor_id;
    adapter.deviceId = device.deviceinfo.pci->device_id;
  } else {
    adapter.address = device.bustype == DRM_BUS_USB ? "USB" : "platform";
  }
  return adapter;
}

std::vector<Adapter> adaptersFromLibdrm() {
  // With no /dev/dri it returns an error, which is an empty list here.
  std::vector<drmDevicePtr> devices(std::max(drmGetDevices2(0, nullptr, 0), 0));
  const int room = static_cast<int>(devices.size());
  devices.resize(std::clamp(drmGetDevices2(0, devices.data(), room), 0, room));
  std::vector<Adapter> adapters;
  for (drmDevicePtr& device : devices) {
    adapters.push_back(describe(*device));
    drmFreeDevice(&device);
  }
  return adapters;
}

unsigned hexadecimalIn(const fs::path& file) {
  unsigned value = 0;
  std::ifstream(file) >> std::hex >> value;
  return value;
}

std::string_view vendorName(unsigned id) {
  return id == kNvidia ? "NVIDIA" : id == kAmd ? "AMD" : id == kIntel ? "Intel" : "";
}

void judgeNvidia(Report& report, const Listing& listing, const Adapter& adapter, const std::string& what) {
  const auto driven = std::ranges::find_if(listing.devices, [&](const Listing::Device& device) {
    return device.isCrullerGpu() && device.pciAddress == adapter.address;
  });
  if (driven != listing.devices.end()) return report.ok(format("{}\nCruller drives it, as {}", what, driven->name));
  const std::string undriven = what + "\nCruller does not drive it: ";
  if (adapter.kernelDriver == "vfio-pci") {
    report.note(undriven + "it is set aside for a virtual machine",
                "bind it to the nvidia kernel driver to use it here");
  } else if (!adapter.kernelDriver.starts_with("nvidia")) {
    report.problemIf(!listing.hasCrullerGpu(), undriven + "CUDA needs NVIDIA's own kernel driver",
                     "install it (nvidia-driver on Debian) and reboot; under Secure Boot, enrol its signing key");
  } else if (listing.hasCrullerGpu()) {
    report.note(undriven + "CUDA does not offer it to this process, or it is refused above",
                "to use it, see CUDA_VISIBLE_DEVICES, and the GPUs that a container or a job was given");
  } else {
    report.note(undriven + "see the problems above");
  }
}

}  // namespace

std::vector<Adapter> findAdapters() {
  std::vector<Adapter> adapters = adaptersFromLibdrm();
  // libdrm knows only what has a node in /dev/dri. A container, or a GPU with no display driver, has none.
  std::error_code none;
  for (const fs::path& device : fs::directory_iterator("/sys/bus/pci/devices", none)) {
    const unsigned kind = hexadecimalIn(device / "class") >> 16;
    const std::string address = device.filename();
    if ((kind != kDisplayClass && kind != kAcceleratorClass) ||
        std::ranges::count(adapters, address, &Adapter::address) != 0)
      continue;
    adapters.push_back(
        {address, hexadecimalIn(device / "vendor"), hexadecimalIn(device / "device"), boundDriver(device), "", ""});
  }
  std::ranges::stable_sort(adapters, {}, &Adapter::address);
  return adapters;
}

void checkAdapters(Report& report, const Listing& listing, const std::vector<Adapter>& adapters) {
  report.section("Display and compute hardware");
  if (adapters.empty()) report.note("libdrm finds none in " DRM_DIR_NAME ", and there is none on the PCI bus");
  for (const Adapter& adapter : adapters) {
    const std::string_view vendor = vendorName(adapter.vendorId);
    const DeviceNode render(adapter.renderNode);
    const DeviceNode card(adapter.cardNode);
    std::string what = adapter.address;
    if (adapter.vendorId != 0) what += format(" [{:04x}:{:04x}]", adapter.vendorId, adapter.deviceId);
    if (!vendor.empty()) what += format(" {}", vendor);
    what += adapter.kernelDriver.empty() ? ", no kernel driver bound" : ", kernel driver " + adapter.kernelDriver;
    what += render.exists ? "\nrender node " + render.description : ", no render node";
    if (card.exists) what += "\ncard node " + card.description;

    if (adapter.vendorId == kNvidia) {
      judgeNvidia(report, listing, adapter, what);
    } else if (vendor.empty()) {
      report.note(what + "\nCruller does not drive it: it drives only NVIDIA GPUs and the CPU");
    } else {
      report.note(format("{}\nCruller does not drive {} GPUs", what, vendor),
                  format("install {}'s or Mesa's OpenCL driver, which works beside Cruller", vendor));
    }
    if (!render.remedy.empty())
      report.note(adapter.renderNode + " is needed by other OpenCL drivers and video decoders, not by Cruller",
                  render.remedy);
  }
}

}  // namespace cruller::tools::doctor
