#pragma once

#include <map>

#include "cruller/host/kernel.hpp"

namespace cruller::host {

/// One device's kernels, by name. What is set here is set for all of them, also for those added later; the latest
/// setting wins, whether it was for one or for all.
class KernelManager {
 public:
  explicit KernelManager(Device device = activeDevice()) : device_(std::move(device)) {}

  [[nodiscard]] const Device& device() const { return device_; }

  /// Registers a kernel, and builds nothing. Give `function` to register it under another name, as when one source is
  /// built for several pixel types. Kernels of equal sources share a program.
  Kernel& add(const std::string& name, const ProgramSource& source, const std::string& function = "") {
    detail::require(!kernels_.contains(name), CL_INVALID_KERNEL_NAME, "there is already a kernel named ", name);
    std::unique_ptr<Kernel> kernel(
        new Kernel(name, function.empty() ? name : function, device_, programOf(source), arguments_, ranges_));
    return *kernels_.emplace(name, std::move(kernel)).first->second;
  }

  Kernel& operator[](const std::string& name) {
    const auto found = kernels_.find(name);
    detail::require(found != kernels_.end(), CL_INVALID_KERNEL_NAME, "no kernel named ", name, " was added");
    return *found->second;
  }

  /// For every kernel that has such a parameter. It compiles none.
  void setArgument(const ParameterKey& key, const Binding& binding) {
    std::erase_if(*arguments_, [&](const auto& earlier) { return earlier.first == key; });
    arguments_->emplace_back(key, binding);
    for (const auto& [name, kernel] : kernels_) kernel->offer(key, binding);
  }

  void setGlobalSize(const cl::NDRange& size) { setRange(&detail::Ranges::global, size); }
  void setLocalSize(const cl::NDRange& size) { setRange(&detail::Ranges::local, size); }
  void setOffset(const cl::NDRange& offset) { setRange(&detail::Ranges::offset, offset); }

 private:
  std::shared_ptr<detail::LazyProgram> programOf(const ProgramSource& source) {
    for (const auto& [name, kernel] : kernels_) {
      if (kernel->program_->source == source) return kernel->program_;
    }
    return std::make_shared<detail::LazyProgram>(detail::LazyProgram{source});
  }

  void setRange(cl::NDRange detail::Ranges::* range, const cl::NDRange& value) {
    ranges_.*range = value;
    for (const auto& [name, kernel] : kernels_) kernel->ranges_.*range = value;
  }

  Device device_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
  std::shared_ptr<detail::SharedArguments> arguments_ = std::make_shared<detail::SharedArguments>();
  detail::Ranges ranges_;
};

}  // namespace cruller::host
