#pragma once

#include "src/core/context.hpp"

namespace cruller::core {

/// An executable module on one device: its kernels' machine code, and its program-scope variables. Commands hold it,
/// so it outlives a rebuild of its program. Thread-safe.
class LoadedProgram {
 public:
  LoadedProgram(Device& device, std::shared_ptr<const compiler::Module> module)
      : device_(device), module_(std::move(module)), kernels_(module_->kernels.size()) {}

  [[nodiscard]] const compiler::Module& module() const { return *module_; }
  /// `info` is one of the module's kernels.
  backend::Kernel& kernel(const compiler::KernelInfo& info);
  /// Allocates and initialises them on the first call. Zero if there are none.
  backend::Address variables();

 private:
  Device& device_;
  const std::shared_ptr<const compiler::Module> module_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<backend::Kernel>> kernels_;
  /// Variables may point at this kernel's constants.
  std::unique_ptr<backend::Kernel> initializer_;
  BlockPool::Lease variables_;
};

}  // namespace cruller::core
