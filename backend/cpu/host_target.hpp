#pragma once
// All that the CPU back end knows about a particular instruction set.

#include <cstdint>
#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace cruller::backend::cpu {

struct HostTarget {
  std::string processor;  ///< LLVM's name for it.
  std::string features;
  unsigned vectorBytes;
  unsigned vectorRegisters;
  bool hasCheapMasks;  ///< Masked loads and stores of any element cost no more than plain ones.
  bool convertsLongs;  ///< Vectors of 64-bit integers convert to and from doubles.

  /// This processor, or the subset of it that CRULLER_CPU_TARGET names.
  static const HostTarget& get();

  [[nodiscard]] std::unique_ptr<llvm::TargetMachine> createMachine() const;
};

struct ProcessorIdentity {
  std::string name;
  uint32_t pciVendorId;
};
ProcessorIdentity identifyProcessor();

/// The address of a library function that generated code calls in place of a missing instruction, or null.
void* runtimeFunction(const std::string& name);

}  // namespace cruller::backend::cpu
