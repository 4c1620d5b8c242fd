#pragma once

#include <atomic>

#include "backend/cpu/cpu_device.hpp"

namespace cruller::backend::cpu {

/// The CPU posing as a discrete device with a little memory of its own and asynchronous streams. It lets the tests
/// reach migration, staging, mapping and the GPU's copy kernels on a machine that has no GPU.
class SimulatedDevice final : public CpuDevice {
 public:
  SimulatedDevice();

  Address allocate(size_t bytes) override;
  void free(Address address, size_t bytes) noexcept override;
  std::unique_ptr<Stream> createStream() override;

 private:
  std::atomic<uint64_t> usedBytes_ = 0;
};

}  // namespace cruller::backend::cpu
