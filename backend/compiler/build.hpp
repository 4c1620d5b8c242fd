#pragma once
// Ways to make a Module. Failures of the user's program come back in the log.

#include <span>

#include "backend/compiler/module.hpp"
#include "backend/compiler/options.hpp"

namespace cruller::compiler {

/// The language that a device accepts.
struct Dialect {
  std::vector<std::string> features;  ///< Extensions and __opencl_c_* features.
  std::vector<std::string> macros;    ///< Further NAME=VALUE definitions.

  bool operator==(const Dialect&) const = default;
  static void fields(auto& self, auto& archive) { archive(self.features, self.macros); }
};

struct Header {
  std::string name;
  std::string text;
  static void fields(auto& self, auto& archive) { archive(self.name, self.text); }
};

struct Source {
  std::string_view text;
  std::vector<Header> headers;
};

BuildResult compile(const Source& source, const Options& options, const Dialect& dialect);
/// Values by SpecId.
using SpecializationConstants = std::map<uint32_t, uint64_t>;
BuildResult translateSpirv(std::string_view bytes, const SpecializationConstants& constants, const Options& options);
BuildResult link(std::span<const std::shared_ptr<const Module>> modules);
/// Reads bitcode that a Module once held.
BuildResult readBitcode(std::string_view bitcode);

}  // namespace cruller::compiler
