#pragma once
// The driver's side of `cruller check`.

#include "backend/compiler/checked_module.hpp"
#include "src/core/bound_launch.hpp"

namespace cruller::core {

/// The pinned memory in which one piece of machine code reports its faults, launch after launch. Thread-safe.
class FaultLog {
 public:
  /// A thread collects the log now and then, for kernels that never end or that nobody waits for.
  static Ref<FaultLog> make(Device& device, std::shared_ptr<const compiler::Module> module,
                            const compiler::KernelInfo& kernel);

  FaultLog(Device& device, std::shared_ptr<const compiler::Module> module, const compiler::KernelInfo& kernel);

  [[nodiscard]] backend::Address address() const { return block_->address; }
  /// Tells the tool what is new. Kernels may be running.
  void collect() noexcept;

 private:
  void report(const abi::Fault& fault, uint64_t count, bool isExact);

  const std::shared_ptr<const compiler::Module> module_;
  const compiler::KernelInfo& kernel_;
  const BlockPool::Lease block_;
  std::mutex mutex_;
  std::array<uint64_t, abi::kFaultSlots> reported_{};
  std::optional<compiler::FaultLegend> legend_;
};

/// Fills in the launch's part of check_abi.h, and returns the log that it will report in.
Ref<FaultLog> setBounds(KernelLaunch& launch, const BoundLaunch& bound);

/// The same launch, which collects the log before it ends.
std::unique_ptr<Operation> withFaultCollection(std::unique_ptr<Operation> launch, Ref<FaultLog> log);

}  // namespace cruller::core
