#pragma once

#include "src/core/hardware.hpp"
#include "src/core/object.hpp"

namespace cruller::core {

/// Limits that are the same on every device.
namespace limits {
inline constexpr size_t kBaseAlignment = compiler::kBlockAlignment;
inline constexpr size_t kImage2DSize = 32768;
inline constexpr size_t kImage3DSize = 16384;
inline constexpr size_t kImageArraySize = 2048;
inline constexpr size_t kImageBufferSize = size_t{1} << 28;
/// Images take more room in an argument block than they count for here.
inline constexpr size_t kParameterBytes = 4096;
inline constexpr size_t kPrintfBytes = kMiB;
}  // namespace limits

/// A whole back-end device, or a share of its compute units.
class Device final : public Object<Device, _cl_device_id, Tag::Device> {
 public:
  explicit Device(backend::Device& backend) : backend_(backend), computeUnits_(backend.capabilities().computeUnits) {}
  Device(Device& parent, unsigned computeUnits, std::vector<cl_device_partition_property> partitionType)
      : backend_(parent.backend_),
        parent_(parent.ref()),
        computeUnits_(computeUnits),
        partitionType_(std::move(partitionType)) {}

  [[nodiscard]] const backend::Capabilities& capabilities() const { return backend_.capabilities(); }
  Hardware& hardware() { return parent_ ? parent_->hardware() : hardware_.get(&backend_); }

  [[nodiscard]] cl_device_type type() const {
    return capabilities().kind == backend::Capabilities::Kind::Gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  }
  [[nodiscard]] Device* parent() const { return parent_.get(); }
  /// Whether the two are, or are parts of, the same device. They share its memory and its programs.
  [[nodiscard]] bool sharesHardwareWith(const Device& other) const { return &backend_ == &other.backend_; }
  [[nodiscard]] bool canBePartitioned() const { return capabilities().isPartitionable && computeUnits_ > 1; }
  /// Work-items in a sub-group.
  [[nodiscard]] size_t subGroupSize() const { return capabilities().groupSizeMultiple; }
  [[nodiscard]] unsigned computeUnits() const { return computeUnits_; }
  [[nodiscard]] const std::vector<cl_device_partition_property>& partitionType() const { return partitionType_; }

  /// Memory that the host shares has to leave room for everything else.
  [[nodiscard]] uint64_t maxAllocationBytes() const {
    const uint64_t memory = capabilities().memoryBytes;
    return (capabilities().sharesHostMemory ? memory / 2 : memory - (memory / 32)) / kMiB * kMiB;
  }

 private:
  backend::Device& backend_;
  PerProcess<Hardware> hardware_;
  Ref<Device> parent_;
  unsigned computeUnits_;
  std::vector<cl_device_partition_property> partitionType_;
};

}  // namespace cruller::core
