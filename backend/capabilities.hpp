#pragma once

#include <array>
#include <optional>
#include <string>

#include "support/numeric.hpp"

namespace cruller::backend {

struct PciAddress {
  uint32_t domain;
  uint32_t bus;
  uint32_t device;
  uint32_t function;
};

/// For cl_nv_device_attribute_query.
struct CudaAttributes {
  unsigned capability;
  unsigned registersPerGroup;
  unsigned copyEngines;
  bool hasTimeout;
  bool isIntegrated;
};

/// All that the runtime knows about a device.
struct Capabilities {
  enum class Kind : uint8_t { Cpu, Gpu };

  Kind kind = Kind::Cpu;  ///< For reporting only: behaviour follows from the fields below.
  std::string name;
  uint32_t vendorId = 0;
  std::array<uint8_t, 16> uuid{};
  std::optional<PciAddress> pciAddress;
  std::optional<CudaAttributes> cuda;
  unsigned computeUnits = 1;
  unsigned clockMhz = 0;

  uint64_t memoryBytes = 0;
  uint64_t cacheBytes = 0;
  unsigned cacheLineBytes = 0;
  uint64_t localMemoryBytes = 0;
  bool hasDedicatedLocalMemory = false;
  bool correctsErrors = false;

  size_t maxGroupSize = 1;
  Size3 maxGroupExtent{};
  Size3 maxGroupCount{};           ///< In one launch.
  size_t groupSizeMultiple = 1;    ///< Work-items that execute together.
  size_t preferredGroupSize = 1;   ///< For launches that leave the choice to the driver.
  unsigned nativeVectorBytes = 0;  ///< Zero on a scalar architecture.
  bool subGroupsProgressIndependently = false;
  size_t timerResolutionNanoseconds = 1;

  /// Kernels can use any host pointer, and the host any device address.
  bool sharesHostMemory = false;
  /// Streams queue work and return. Otherwise an operation has finished when its call returns.
  bool isAsynchronous = false;
  /// Memory is fastest when adjacent work-items touch adjacent bytes, not when each walks a range of its own.
  bool coalescesAccesses = false;
  /// Launch::computeUnits is honoured, so the device can be divided.
  bool isPartitionable = false;
};

}  // namespace cruller::backend
