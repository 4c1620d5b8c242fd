#pragma once

#include <memory>
#include <vector>

#include "backend/capabilities.hpp"
#include "backend/compiler/module.hpp"
#include "backend/compiler/specialization.hpp"
#include "backend/stream.hpp"

namespace cruller::backend {

/// One kernel of a module on one device. It generates machine code when a launch first needs it. Thread-safe.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Code that is right for any launch with these facts and sizes. It lives as long as this kernel.
  virtual const Executable& prepare(const compiler::Specialization& facts, const Size3& globalSize,
                                    const Size3& localSize) = 0;
};

/// Host memory that the device reads and writes directly.
struct PinnedMemory {
  void* pointer;
  Address address;
};

/// A piece of hardware. Making one is cheap: it touches the hardware only when first asked to.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;

  /// Aligned for every OpenCL type. Zero when the device is out of memory.
  virtual Address allocate(size_t bytes) = 0;
  virtual void free(Address address, size_t bytes) noexcept = 0;
  /// A null pointer when the host is out of memory that can be pinned.
  virtual PinnedMemory allocatePinned(size_t bytes) = 0;
  virtual void freePinned(void* pointer, size_t bytes) noexcept = 0;
  /// Memory that has one address for the host and the device, which take turns with it. Null when there is none.
  virtual void* allocateShared(size_t bytes) = 0;
  virtual void freeShared(void* pointer, size_t bytes) noexcept = 0;

  virtual std::unique_ptr<Kernel> createKernel(std::shared_ptr<const compiler::Module> module,
                                               const compiler::KernelInfo& kernel) = 0;
  virtual std::unique_ptr<Stream> createStream() = 0;
};

/// The devices that CRULLER_DEVICES selects, GPUs first.
std::vector<std::unique_ptr<Device>> discoverDevices();

}  // namespace cruller::backend
