#pragma once

#include "backend/compiler/module.hpp"
#include "backend/compiler/specialization.hpp"
#include "backend/cpu/entry_point.hpp"
#include "backend/cpu/host_target.hpp"

namespace cruller::backend::cpu {

struct GeneratedCode {
  CodeTraits traits;
  std::string remark;  ///< How it was vectorised, or why not.
  std::string object;

  static void fields(auto& self, auto& archive) { archive(self.traits, self.remark, self.object); }
};

/// Makes an object file that defines an EntryPoint. Call it on a compiler thread.
GeneratedCode generateCode(const compiler::Module& program, const compiler::KernelInfo& kernel,
                           const compiler::Specialization& facts, const TileShape& shape, const HostTarget& target,
                           bool asAssembly = false);

}  // namespace cruller::backend::cpu
