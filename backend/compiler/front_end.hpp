#pragma once

#include "backend/compiler/build.hpp"

namespace cruller::compiler {

/// A path that a compilation looked at, whether or not it found anything there.
struct Dependency {
  std::string path;
  Digest state{};

  static Dependency observe(std::string path);
  [[nodiscard]] bool isCurrent() const { return observe(path).state == state; }
  static void fields(auto& self, auto& archive) { archive(self.path, self.state); }
};

struct FrontEndResult {
  BuildResult build;
  std::vector<Dependency> dependencies;
  bool dependsOnTime = false;
};

/// Runs Clang. Call it on a compiler thread.
FrontEndResult runFrontEnd(const Source& source, const Options& options, const Dialect& dialect);

}  // namespace cruller::compiler
