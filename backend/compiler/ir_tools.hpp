#pragma once
// Small helpers shared by everything that works on IR.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include "backend/compiler/compiler_thread.hpp"

namespace llvm {
class TargetMachine;
}

namespace cruller::compiler {

/// Address spaces in a Module's IR, which are SPIR's.
namespace neutral_space {
enum : uint8_t { kPrivate = 0, kGlobal = 1, kConstant = 2, kLocal = 3, kGeneric = 4 };
}
/// Address spaces once a kernel has been imported: private joins generic, and constant joins global.
namespace space {
enum : uint8_t { kGeneric = 0, kGlobal = 1, kLocal = 3 };
}

/// A context that collects LLVM's errors. By default LLVM prints them and exits.
class QuietContext : public llvm::LLVMContext {
 public:
  QuietContext();
  [[nodiscard]] const std::string& errors() const { return errors_; }

 private:
  std::string errors_;
};

template <typename T>
T orThrow(llvm::Expected<T> expected) {
  if (!expected) throw CompileError(llvm::toString(expected.takeError()));
  return std::move(*expected);
}

/// The instructions of one kind, in a list that stays valid while the function changes.
template <typename Kind>
llvm::SmallVector<Kind*> collect(llvm::Function& function) {
  llvm::SmallVector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

/// The name of the function that `value` calls; empty if it is not a direct call.
llvm::StringRef calleeName(const llvm::Value& value);

llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function& caller, llvm::StringRef callee);

void replaceAndErase(llvm::Instruction& instruction, llvm::Value* replacement);

size_t countLoops(const llvm::Function& function);

/// Lets calls be moved, merged and dropped freely.
void markPure(llvm::Function& function);

/// Calls a primitive that has no effects, declaring it if need be.
llvm::CallInst* callPure(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments = {});

/// Loads from a block that is aligned to 8 bytes and does not change while the kernel runs.
llvm::LoadInst* loadInvariant(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* block, uint64_t offset);

/// Runs function passes, given in the syntax of `opt -passes`. One more is known: infer-spaces gives generic pointers
/// the address space that they came from, on any target.
void runPasses(llvm::Function& function, llvm::TargetMachine* machine, llvm::StringRef pipeline);

/// Drops the functions and data that `entry` does not reach.
void removeUnused(llvm::Function& entry);

/// Throws CompileError if a pass has left the function malformed, which code generation would not survive.
void checkValid(const llvm::Function& function);

std::unique_ptr<llvm::Module> parseBitcode(std::string_view bitcode, llvm::LLVMContext& context);
std::string writeBitcode(const llvm::Module& module);

/// Generates an object file, or assembly.
std::string emitCode(llvm::Module& module, llvm::TargetMachine& machine, bool assembly);

}  // namespace cruller::compiler
