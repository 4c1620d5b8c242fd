#pragma once
// The host's view of kernels with bounds checks.

#include "backend/check_abi.h"
#include "backend/compiler/module.hpp"

namespace cruller::compiler {

/// Whether the argument has a MemoryRange.
inline bool hasRange(const ArgumentInfo& argument) {
  return argument.kind != ArgumentInfo::Kind::Value && argument.kind != ArgumentInfo::Kind::Sampler;
}

/// The same program, with kernels that check their accesses. Its machine code is cached apart from the original's.
std::shared_ptr<const Module> withBoundsChecks(const Module& module);

/// As in abi::Fault::place.
uint32_t hashOfFileName(std::string_view name);

/// Puts one kernel's faults into words.
class FaultLegend {
 public:
  struct Place {
    std::string file;  ///< Empty if the program has no line numbers.
    uint32_t line = 0;
    uint32_t column = 0;
    std::string text;
  };

  FaultLegend(const Module& module, const KernelInfo& kernel);

  [[nodiscard]] Place placeOf(const abi::Fault& fault) const;
  /// Empty for kUnknownObject.
  [[nodiscard]] std::string objectOf(const abi::Fault& fault) const;

 private:
  std::vector<std::string> objects_;
  std::map<uint32_t, std::string> files_;
  std::vector<std::string> sources_;
};

}  // namespace cruller::compiler
