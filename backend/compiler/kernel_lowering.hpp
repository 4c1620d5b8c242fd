#pragma once

#include <llvm/IR/IRBuilder.h>

#include "backend/compiler/importer.hpp"
#include "backend/compiler/memory_facts.hpp"
#include "backend/compiler/module.hpp"
#include "backend/compiler/specialization.hpp"

namespace cruller::compiler {

class BoundsChecks;

/// The steps from a Module to one flat function that every back end shares. Afterwards that function holds the code
/// of one work-item, and calls only intrinsics, the back end's own primitives and the builtins' rare paths.
class KernelLowering {
 public:
  /// `builtinSet` names the back end's folder in kernels/builtins.
  KernelLowering(const Module& program, const KernelInfo& kernel, const Specialization& facts,
                 llvm::TargetMachine& machine, std::string_view builtinSet);
  ~KernelLowering();

  /// Where the back end creates its entry point.
  llvm::Module& module() { return module_; }

  /// Calls the kernel with the arguments in `block`, at the builder's place in the entry point.
  void callKernel(llvm::IRBuilder<>& builder, llvm::Value* block);

  /// Inlines everything into the finished entry point.
  void flatten(llvm::Function& entry);

  /// Runs the scalar optimisations that suit every target, then puts local variables in the work-group's block.
  void optimize(llvm::Function& entry, llvm::Value& localMemory);

  /// False when the program was built with -cl-opt-disable.
  [[nodiscard]] bool mayOptimize() const;

 private:
  llvm::Value* loadArgument(llvm::IRBuilder<>& builder, const ArgumentInfo& info, const llvm::Argument& parameter);
  llvm::Function& makeInitializer();
  void moveVariable(llvm::GlobalVariable& variable, llvm::Function& entry, llvm::Value* address);
  void placeVariables(llvm::Function& entry);
  void lowerFacts(llvm::Function& entry);

  const KernelInfo& kernel_;
  const Specialization& facts_;
  llvm::TargetMachine& machine_;
  std::string_view builtinSet_;
  QuietContext context_;
  std::unique_ptr<llvm::Module> source_;
  llvm::Module module_;
  Importer importer_;
  llvm::Value* block_ = nullptr;
  size_t nextImageConstant_ = 0;
  std::vector<MemoryRoot> roots_;
  std::unique_ptr<BoundsChecks> checks_;  ///< Null unless the kernel asks for them.
};

}  // namespace cruller::compiler
