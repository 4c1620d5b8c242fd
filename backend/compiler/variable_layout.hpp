#pragma once

#include <llvm/IR/Module.h>

#include <vector>

namespace cruller::compiler {

/// Variables packed into one block of memory.
struct VariableLayout {
  struct Slot {
    llvm::GlobalVariable* variable;
    uint64_t offset;
  };
  std::vector<Slot> slots;
  uint64_t bytes = 0;
};

/// Packs the variables by falling alignment, so a subset never needs more room than the whole.
VariableLayout layOut(std::vector<llvm::GlobalVariable*> variables, uint64_t start = 0);

/// The program-scope variables of a neutral module, with the constants that point at them. All kernels of a program
/// share one copy of these.
VariableLayout layOutProgramVariables(llvm::Module& module);

}  // namespace cruller::compiler
