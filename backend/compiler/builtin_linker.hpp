#pragma once

#include <map>

#include "backend/compiler/builtin_library.hpp"
#include "backend/compiler/importer.hpp"

namespace cruller::compiler {

/// Gives bodies to the builtins that a module declares.
class BuiltinLinker {
 public:
  BuiltinLinker(llvm::Module& module, std::string_view targetSet) : targetSet_(targetSet), importer_(module) {}

  /// Returns false for a function that is no builtin: an intrinsic, or a primitive that a back end lowers.
  bool define(llvm::Function& declaration);

  /// Redirects calls that allow less accuracy to the target's quicker versions, where it has any.
  void useRelaxedForms(llvm::Function& function);

 private:
  llvm::Function& import(const Builtin& builtin, llvm::LLVMContext& context);

  std::string_view targetSet_;
  std::map<const char*, std::unique_ptr<llvm::Module>> pieces_;
  Importer importer_;
};

/// Whether the compiler itself supplies this function, which Clang's output may call.
bool isCompilerSupplied(llvm::StringRef name);

}  // namespace cruller::compiler
