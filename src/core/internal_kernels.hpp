#pragma once

#include "src/core/hardware.hpp"
#include "src/core/launch.hpp"
#include "src/transfer/planner.hpp"

namespace cruller::core {

/// One context's copy and fill kernels for one device. Each is compiled when it is first needed. Thread-safe.
class InternalKernels {
 public:
  struct Counts {
    uint64_t builds;
    uint64_t uses;
  };

  explicit InternalKernels(Hardware& hardware) : hardware_(hardware) {}

  std::vector<KernelLaunch> prepare(const Device& device, const transfer::Plan& plan);
  [[nodiscard]] Counts counts(transfer::InternalKernel which) const;

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<const compiler::Module> module;
    std::unique_ptr<backend::Kernel> kernel;
    std::atomic<uint64_t> builds = 0;
    std::atomic<uint64_t> uses = 0;
  };

  Entry& built(transfer::InternalKernel which);

  Hardware& hardware_;
  std::array<Entry, transfer::kInternalKernelCount> entries_;
};

}  // namespace cruller::core
