#include "src/core/launch.hpp"

#include <bit>

#include "src/core/device.hpp"

namespace cruller::core {
namespace {

/// The largest divisor of `size` up to `limit`, preferring one that fills whole warps or vectors.
size_t largestDivisor(size_t size, size_t limit, size_t multiple) {
  if (size <= limit) return size;
  for (const size_t step : {multiple, size_t{1}}) {
    for (size_t divisor = limit / step * step; divisor > 0 && size % step == 0; divisor -= step) {
      if (size % divisor == 0) return divisor;
    }
  }
  return 1;
}

}  // namespace

Size3 chooseLocalSize(const Device& device, const compiler::KernelInfo& kernel, const Size3& global) {
  if (kernel.requiredGroupSize[0] != 0) return kernel.requiredGroupSize;
  if (kernel.requiredSubGroupCount != 0) return {kernel.requiredSubGroupCount * device.subGroupSize(), 1, 1};
  const backend::Capabilities& capabilities = device.capabilities();
  const size_t multiple = capabilities.groupSizeMultiple;
  // Small ranges get small groups, so that every compute unit has one.
  const size_t wanted =
      std::clamp(std::bit_floor(volume(global) / device.computeUnits()), 2 * multiple, capabilities.preferredGroupSize);
  const bool allowsRemainder = !kernel.observesGroups || !kernel.needsUniformGroups;
  Size3 local{1, 1, 1};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t size = std::max<size_t>(global[axis], 1);
    size_t limit = std::min(wanted / volume(local), capabilities.maxGroupExtent[axis]);
    // A patch shares more neighbours than a strip.
    if (axis == 0 && global[1] % 4 == 0) limit = std::min(limit, 2 * multiple);
    local[axis] = largestDivisor(size, limit, axis == 0 ? multiple : 1);
    if (allowsRemainder && axis == 0 && size > limit && local[0] < multiple) local[0] = limit;
  }
  return local;
}

KernelLaunch::KernelLaunch(const Device& device, backend::Kernel& kernel, const compiler::Specialization& facts,
                           compiler::ArgumentBlock arguments, const Range& range, size_t localMemoryBytes)
    : device_(&device),
      executable_(&kernel.prepare(facts, range.global, range.local)),
      arguments_(std::move(arguments)),
      range_(range),
      localMemoryBytes_(localMemoryBytes) {
  abi::LaunchHeader& launch = header();
  launch.dimensions = range.dimensions;
  for (size_t axis = 0; axis < 3; ++axis) {
    launch.globalSize[axis] = range.global[axis];
    launch.globalOffset[axis] = range.offset[axis];
    launch.groupCount[axis] = divideUp(range.global[axis], range.local[axis]);
    launch.enqueuedLocalSize[axis] = range.local[axis];
  }
}

void KernelLaunch::issue(backend::Stream& stream) {
  backend::Launch piece{executable_, arguments_.bytes(), {}, localMemoryBytes_, device_->computeUnits()};
  issueFrom(0, piece, stream);
}

void KernelLaunch::issueFrom(size_t axis, backend::Launch& piece, backend::Stream& stream) {
  if (axis == 3) {
    stream.launch(piece);
    return;
  }
  abi::LaunchHeader& launch = header();
  const size_t local = range_.local[axis];
  const size_t remainder = range_.global[axis] - ((launch.groupCount[axis] - 1) * local);
  const size_t wholeGroups = launch.groupCount[axis] - (remainder == local ? 0 : 1);
  for (size_t group = 0; group < launch.groupCount[axis]; group += piece.groups[axis]) {
    const bool isWhole = group < wholeGroups;
    piece.groups[axis] = isWhole ? std::min(wholeGroups - group, device_->capabilities().maxGroupCount[axis]) : 1;
    launch.localSize[axis] = isWhole ? local : remainder;
    launch.firstGroup[axis] = group;
    launch.firstItem[axis] = range_.offset[axis] + (group * local);
    issueFrom(axis + 1, piece, stream);
  }
}

}  // namespace cruller::core
