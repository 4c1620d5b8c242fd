#pragma once

#include "src/core/memory.hpp"
#include "src/core/program.hpp"

namespace cruller::core {

struct BoundLaunch;

class Kernel final : public Object<Kernel, _cl_kernel, Tag::Kernel> {
 public:
  /// What has been set for one parameter, besides the bytes of a value.
  struct Argument {
    bool isSet = false;
    bool isMemoryObject = false;
    /// OpenCL does not let a kernel keep its arguments alive.
    std::weak_ptr<Memory> memory;
    /// A shared pointer's address, the bytes of local memory, or a sampler's bits.
    uint64_t number = 0;
  };

  /// Throws unless the program's executables agree on a kernel of this name.
  Kernel(Program& program, std::string_view name);
  /// A copy, with the same arguments.
  explicit Kernel(const Kernel* original);
  ~Kernel() { program_->removeKernel(); }

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Context& context() const { return program_->context(); }
  /// Its name and parameters are the same on every device.
  [[nodiscard]] const compiler::KernelInfo& info() const { return *builds_.front().info; }
  /// Throws if the program has not been built for the device.
  [[nodiscard]] const compiler::KernelInfo& infoOn(const Device& device) const { return *buildOn(device).info; }
  [[nodiscard]] bool runsOn(const Device& device) const;

  void setValue(size_t index, const void* value);
  void setArgument(size_t index, Argument argument) { arguments_[index] = std::move(argument); }
  /// The application has said that it will reach shared memory through pointers stored in other memory.
  void setFollowsPointers() { followsPointers_ = true; }

  /// Its own local variables, and the local arguments set so far.
  [[nodiscard]] uint64_t localMemoryBytes(const Device& device) const;

  /// Captures the arguments as they are now. Throws if one is missing, or if they do not fit the device.
  std::unique_ptr<Operation> prepareLaunch(Device& device, const Range& range);

 private:
  struct DeviceBuild {
    Device* device;
    Ref<LoadedProgram> program;
    const compiler::KernelInfo* info;
    backend::Kernel* code;
  };
  class Binder;

  [[nodiscard]] const DeviceBuild& buildOn(const Device& device) const;
  [[nodiscard]] BoundLaunch describeLaunch(Device& device, const Range& range) const;
  static std::vector<DeviceBuild> findBuilds(Program& program, std::string_view name);

  const Ref<Program> program_;
  const std::vector<DeviceBuild> builds_;
  compiler::ArgumentBlock values_;
  std::vector<Argument> arguments_;
  bool followsPointers_ = false;
};

}  // namespace cruller::core
