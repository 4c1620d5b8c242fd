#pragma once

#include "backend/compiler/argument_block.hpp"
#include "backend/device.hpp"

namespace cruller::core {

class Device;

struct Range {
  unsigned dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global{1, 1, 1};
  Size3 local{1, 1, 1};
  bool isLocalSizeGiven = false;  ///< By the application.
};

/// A good local size for a launch that leaves it to the driver.
Size3 chooseLocalSize(const Device& device, const compiler::KernelInfo& kernel, const Size3& global);

/// A kernel with its arguments and range, ready for a stream. Users' kernels and the driver's own both go through it.
class KernelLaunch {
 public:
  KernelLaunch(const Device& device, backend::Kernel& kernel, const compiler::Specialization& facts,
               compiler::ArgumentBlock arguments, const Range& range, size_t localMemoryBytes);

  [[nodiscard]] bool isBrief() const { return executable_->isBrief(volume(range_.global)); }
  [[nodiscard]] const backend::Executable& executable() const { return *executable_; }
  compiler::ArgumentBlock& arguments() { return arguments_; }
  abi::LaunchHeader& header() { return arguments_.header(); }

  /// Launches the range in as many pieces as its remainder groups and the device's limits require.
  void issue(backend::Stream& stream);

 private:
  void issueFrom(size_t axis, backend::Launch& piece, backend::Stream& stream);

  const Device* device_;
  const backend::Executable* executable_;
  compiler::ArgumentBlock arguments_;
  Range range_;
  size_t localMemoryBytes_;
};

}  // namespace cruller::core
