#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "backend/compiler/ir_tools.hpp"

namespace cruller::compiler {

/// Copies functions, with all that they refer to, into one module, loading lazy bodies as it reaches them. On the way
/// it merges address spaces (see `space`) and gives OpenCL's opaque types a representation: an image is a struct with
/// the fields of abi::ImageDescriptor, a sampler a struct of one integer, and an event a pointer.
///
/// Declarations keep their names. The source modules must outlive the importer.
class Importer final : private llvm::ValueMapTypeRemapper, private llvm::ValueMaterializer {
 public:
  /// `space4` is what the sources' address space 4 becomes.
  explicit Importer(llvm::Module& destination, unsigned space4 = space::kGeneric)
      : destination_(destination), space4_(space4) {}

  llvm::Function& import(llvm::Function& source);
  llvm::Constant* import(llvm::Constant& source);
  llvm::Type* remapType(llvm::Type* type) override;

  /// The copy of a variable, if anything imported refers to it.
  [[nodiscard]] llvm::GlobalVariable* copyOf(const llvm::GlobalVariable& source) const;

 private:
  llvm::Value* materialize(llvm::Value* value) override;
  [[nodiscard]] unsigned mergedSpace(unsigned addressSpace) const;
  llvm::Type* translate(llvm::Type* type);
  llvm::Function* declare(llvm::Function& source);
  llvm::GlobalVariable* declare(llvm::GlobalVariable& source);
  void copyBody(llvm::Function& source, llvm::Function& copy);
  llvm::Constant* map(const llvm::Constant& source);

  llvm::Module& destination_;
  unsigned space4_;
  llvm::ValueToValueMapTy values_;
  llvm::DenseMap<llvm::Type*, llvm::Type*> types_;
  std::vector<std::pair<llvm::GlobalObject*, llvm::GlobalObject*>> undefined_;
};

}  // namespace cruller::compiler
