#pragma once
// Under the tools, a module's IR holds what it was compiled from, so that its binary does too.

#include "backend/compiler/build.hpp"

namespace llvm {
class Module;
}

namespace cruller::compiler {

/// One compilation's input, which needs no other file.
struct KeptSource {
  struct Constant {
    uint32_t id = 0;
    uint64_t value = 0;
    static void fields(auto& self, auto& archive) { archive(self.id, self.value); }
  };

  bool isSpirv = false;
  /// OpenCL C has its headers, and the macros of its options, written out in it.
  std::string text;
  std::string options;  ///< Those that are left.
  std::vector<Constant> constants;

  static void fields(auto& self, auto& archive) { archive(self.isSpirv, self.text, self.options, self.constants); }
};

/// `text` is the source with its headers in place.
void keepOpenClC(llvm::Module& ir, std::string_view text, const Options& options);
void keepSpirv(llvm::Module& ir, std::string_view bytes, const SpecializationConstants& constants);
bool keepsSource(const llvm::Module& ir);
void forgetSources(llvm::Module& ir);

/// One for each compilation that was linked into it, or none at all.
std::vector<KeptSource> keptSources(const llvm::Module& ir);
std::vector<KeptSource> keptSources(const Module& module);

/// The line of OpenCL C that `#line` directives give this file and number. Empty if there is none.
std::string_view findSourceLine(std::string_view text, std::string_view file, uint32_t number);

}  // namespace cruller::compiler
