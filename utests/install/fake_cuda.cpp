// A libcuda.so.1 with one GPU, at 0000:1b:00.0, that describes itself and runs nothing. The variables FAKE_CUDA_INIT,
// FAKE_CUDA_VERSION and FAKE_CUDA_MAJOR change what it answers. fake_cuda_rest.cpp has the functions that only fail.

#include <cstdio>
#include <cstdlib>

#include "backend/nvidia/cuda_driver.hpp"

using namespace cruller::backend::nvidia::cuda;

namespace {

int chosen(const char* variable, int otherwise) {
  const char* value = secure_getenv(variable);
  return value != nullptr ? static_cast<int>(std::strtol(value, nullptr, 10)) : otherwise;
}

template <typename T>
Result give(T* place, T value) {
  *place = value;
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NVIDIA's names.
#pragma GCC visibility push(default)
extern "C" {

Result cuInit(unsigned /*flags*/) { return chosen("FAKE_CUDA_INIT", kSuccess); }
Result cuDriverGetVersion(int* version) { return give(version, chosen("FAKE_CUDA_VERSION", 13000)); }
Result cuGetErrorString(Result /*result*/, const char** text) { return give<const char*>(text, "a fake error"); }
Result cuDeviceGetCount(int* count) { return give(count, 1); }
Result cuDeviceGet(Ordinal* ordinal, int index) { return give(ordinal, index); }
Result cuDeviceGetUuid_v2(std::array<uint8_t, 16>* uuid, Ordinal /*ordinal*/) { return give(uuid, {}); }
Result cuDeviceTotalMem_v2(size_t* bytes, Ordinal /*ordinal*/) { return give(bytes, size_t{1} << 30); }

Result cuDeviceGetName(char* name, int room, Ordinal /*ordinal*/) {
  std::snprintf(name, room, "Fake H100");
  return kSuccess;
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute which, Ordinal /*ordinal*/) {
  switch (which) {
    case DeviceAttribute::CapabilityMajor: return give(value, chosen("FAKE_CUDA_MAJOR", 9));
    case DeviceAttribute::PciBus: return give(value, 0x1b);
    case DeviceAttribute::CapabilityMinor:
    case DeviceAttribute::PciDevice:
    case DeviceAttribute::PciDomain: return give(value, 0);
    default: return give(value, 32);
  }
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
