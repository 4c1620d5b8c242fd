#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/compiler/digest.hpp"
#include "backend/compiler/kernel_info.hpp"

namespace cruller::compiler {

/// The machine code made for a module so far, by cache key. Program binaries carry it.
class CodeStore {
 public:
  struct Entry {
    Digest key{};
    std::string code;
    static void fields(auto& self, auto& archive) { archive(self.key, self.code); }
  };

  void add(Entry entry);
  [[nodiscard]] std::optional<std::string> find(const Digest& key) const;
  [[nodiscard]] std::vector<Entry> entries() const;

 private:
  mutable std::mutex mutex_;
  std::map<Digest, std::string> code_;
};

/// A program in the IR that all devices share, with what the runtime needs to know about it.
struct Module {
  std::string bitcode;
  Digest digest{};
  std::vector<KernelInfo> kernels;
  /// Why this cannot be an executable as it stands, a line each. Empty when it can.
  std::string linkErrors;
  /// The size of the block that holds the program-scope variables.
  uint64_t variableBytes = 0;
  /// The kernel that gives them their first values. It is not one of `kernels`.
  KernelInfo initializer;
  mutable CodeStore machineCode;

  static void fields(auto& self, auto& archive) {
    archive(self.bitcode, self.digest, self.kernels, self.linkErrors, self.variableBytes, self.initializer);
  }
};

struct BuildResult {
  std::shared_ptr<const Module> module;  ///< Null when the build failed.
  std::string log;
};

}  // namespace cruller::compiler
