#include "backend/compiler/variable_layout.hpp"

#include <llvm/ADT/SetVector.h>

#include "backend/compiler/ir_tools.hpp"
#include "support/numeric.hpp"

namespace cruller::compiler {

using namespace llvm;

VariableLayout layOut(std::vector<GlobalVariable*> variables, uint64_t start) {
  const auto alignmentOf = [](const GlobalVariable* variable) {
    return variable->getAlign().value_or(variable->getDataLayout().getABITypeAlign(variable->getValueType()));
  };
  stable_sort(variables,
              [&](const GlobalVariable* a, const GlobalVariable* b) { return alignmentOf(a) > alignmentOf(b); });
  VariableLayout layout{{}, start};
  for (GlobalVariable* variable : variables) {
    layout.slots.push_back({variable, layout.bytes});
    const uint64_t size = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
    layout.bytes = (Saturating(layout.bytes) + alignTo(size, alignmentOf(variable))).value();
  }
  return layout;
}

VariableLayout layOutProgramVariables(llvm::Module& module) {
  SetVector<Constant*> tainted;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == neutral_space::kGlobal && variable.hasInitializer() &&
        !variable.getName().starts_with("llvm.")) {
      tainted.insert(&variable);
    }
  }
  for (size_t next = 0; next < tainted.size(); ++next) {
    for (User* user : tainted[next]->users()) {
      if (auto* constant = dyn_cast<Constant>(user)) tainted.insert(constant);
    }
  }
  std::vector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (tainted.contains(&variable) && !variable.getName().starts_with("llvm.")) variables.push_back(&variable);
  }
  return layOut(std::move(variables));
}

}  // namespace cruller::compiler
