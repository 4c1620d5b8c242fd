#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "backend/compiler/spirv/binary.hpp"

namespace cruller::compiler::spirv {

/// What the ids of a module have become so far, and the builder that adds to it. Its look-ups throw CompileError.
class Scope : public llvm::IRBuilder<> {
 public:
  Scope(llvm::Module& destination, std::span<const Instruction> source);

  llvm::Module& module;

  [[nodiscard]] const Instruction& definition(Id id) const;
  [[nodiscard]] llvm::Type* type(Id id);
  [[nodiscard]] llvm::Value* value(Id id);
  [[nodiscard]] llvm::SmallVector<llvm::Value*> values(std::span<const uint32_t> ids);
  [[nodiscard]] llvm::Constant* constant(Id id);
  [[nodiscard]] uint64_t number(Id id);
  void define(Id id, llvm::Value* value) { values_[id] = value; }

  /// The type that a pointer type, or a pointer, points to.
  [[nodiscard]] Id pointeeId(Id id) const;
  [[nodiscard]] llvm::Type* pointee(Id id) { return type(pointeeId(id)); }

  /// The OpDecorate instructions with this decoration. Their own operands start at word 2.
  [[nodiscard]] llvm::SmallVector<const Instruction*, 1> decorations(Id id, spv::Decoration kind) const;
  /// The first operand of the decoration, or zero if it has none; nothing if the id is not decorated so.
  [[nodiscard]] std::optional<uint32_t> decoration(Id id, spv::Decoration kind) const;
  [[nodiscard]] std::string nameOf(Id id) const { return names_.lookup(id); }

  /// The OpenCL C name of a scalar or vector type, as Signature reads it. SPIR-V's integers have no sign of their own.
  static std::string spell(llvm::Type* type, bool isSigned);

  struct Operand {
    llvm::Value* value;
    std::string spelling;
  };
  Operand operand(Id id, bool isSigned = true);
  static Operand operand(llvm::Value* value, bool isSigned = true) {
    return {value, spell(value->getType(), isSigned)};
  }

  /// Calls an OpenCL C builtin.
  llvm::CallInst* call(const std::string& name, llvm::Type* result, llvm::ArrayRef<Operand> operands);

  [[noreturn]] static void unsupported(const Instruction& instruction);

 private:
  llvm::Type* translateType(const Instruction& instruction);

  llvm::DenseMap<Id, const Instruction*> definitions_;
  llvm::DenseMap<Id, llvm::SmallVector<const Instruction*, 1>> decorations_;
  llvm::DenseMap<Id, std::string> names_;
  llvm::DenseMap<Id, llvm::Type*> types_;
  llvm::DenseMap<Id, llvm::Value*> values_;
};

unsigned addressSpaceOf(uint32_t storageClass);

}  // namespace cruller::compiler::spirv
