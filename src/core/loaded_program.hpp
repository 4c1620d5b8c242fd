#pragma once

#include "src/core/context.hpp"

namespace cruller::core {

class FaultLog;

/// An executable module on one device: its kernels' machine code, and its program-scope variables. Commands hold it,
/// so it outlives a rebuild of its program. Thread-safe.
class LoadedProgram {
 public:
  /// Under `cruller check` it holds a copy of the module whose kernels have bounds checks.
  LoadedProgram(Device& device, std::shared_ptr<const compiler::Module> module);

  [[nodiscard]] const compiler::Module& module() const { return *module_; }
  /// `info` is one of the module's kernels.
  backend::Kernel& kernel(const compiler::KernelInfo& info);
  /// Allocates and initialises them on the first call. Zero if there are none.
  backend::Address variables();
  /// Where one form of a kernel with bounds checks reports.
  Ref<FaultLog> faultLog(const compiler::KernelInfo& info, const backend::Executable& code);

 private:
  Device& device_;
  const std::shared_ptr<const compiler::Module> module_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<backend::Kernel>> kernels_;
  /// Variables may point at this kernel's constants.
  std::unique_ptr<backend::Kernel> initializer_;
  BlockPool::Lease variables_;
  std::map<const backend::Executable*, Ref<FaultLog>> faultLogs_;
};

}  // namespace cruller::core
