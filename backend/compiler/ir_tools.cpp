#include "backend/compiler/ir_tools.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace cruller::compiler {
namespace {

/// Kernels have no C library, so no pass may invent calls to one.
llvm::TargetLibraryInfoImpl withoutLibrary(const llvm::Module& module) {
  llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  library.disableAllFunctions();
  return library;
}

}  // namespace

QuietContext::QuietContext() {
  setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* errors) {
        if (diagnostic->getSeverity() != llvm::DS_Error) return;
        llvm::raw_string_ostream out(*static_cast<std::string*>(errors));
        llvm::DiagnosticPrinterRawOStream printer(out);
        diagnostic->print(printer);
        out << '\n';
      },
      &errors_);
}

llvm::StringRef calleeName(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function& caller, llvm::StringRef callee) {
  llvm::SmallVector<llvm::CallInst*> calls;
  llvm::Function* function = caller.getParent()->getFunction(callee);
  if (function == nullptr) return calls;
  for (llvm::User* user : function->users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getFunction() == &caller) calls.push_back(call);
  }
  return calls;
}

void replaceAndErase(llvm::Instruction& instruction, llvm::Value* replacement) {
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

size_t countLoops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return backEdges.size();
}

void markPure(llvm::Function& function) {
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
  function.setNotConvergent();
}

llvm::CallInst* callPure(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments) {
  const llvm::SmallVector<llvm::Type*> parameters(llvm::map_range(arguments, std::mem_fn(&llvm::Value::getType)));
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, parameters, false));
  markPure(*llvm::cast<llvm::Function>(callee.getCallee()));
  return builder.CreateCall(callee, arguments);
}

llvm::LoadInst* loadInvariant(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* block, uint64_t offset) {
  llvm::LoadInst* load =
      builder.CreateAlignedLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset),
                                llvm::commonAlignment(llvm::Align(8), offset));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

void runPasses(llvm::Function& function, llvm::TargetMachine* machine, llvm::StringRef pipeline) {
  const llvm::TargetLibraryInfoImpl library = withoutLibrary(*function.getParent());
  llvm::PassBuilder builder(machine);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  builder.registerPipelineParsingCallback(
      [](llvm::StringRef name, llvm::FunctionPassManager& passes, llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        if (name == "infer-spaces") passes.addPass(llvm::InferAddressSpacesPass(space::kGeneric));
        return name == "infer-spaces";
      });
  llvm::FunctionPassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    throw CompileError(llvm::toString(std::move(error)));
  }
  passes.run(function, functions);
}

void removeUnused(llvm::Function& entry) {
  llvm::Module& module = *entry.getParent();
  for (bool erased = true; erased;) {
    erased = false;
    for (llvm::GlobalObject& object : llvm::make_early_inc_range(module.global_objects())) {
      object.removeDeadConstantUsers();
      if (&object == &entry || !object.use_empty()) continue;
      object.eraseFromParent();
      erased = true;
    }
  }
}

void checkValid(const llvm::Function& function) {
  std::string problems;
  llvm::raw_string_ostream out(problems);
  if (llvm::verifyFunction(function, &out)) throw CompileError("the compiler made invalid IR: " + problems);
}

std::unique_ptr<llvm::Module> parseBitcode(std::string_view bitcode, llvm::LLVMContext& context) {
  return orThrow(llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "program"), context));
}

std::string writeBitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out);
  return bitcode;
}

std::string emitCode(llvm::Module& module, llvm::TargetMachine& machine, bool assembly) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(withoutLibrary(module)));
  const auto type = assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(passes, out, nullptr, type)) throw CompileError("the target cannot emit code");
  passes.run(module);
  const std::string& errors = static_cast<QuietContext&>(module.getContext()).errors();
  if (!errors.empty()) throw CompileError(errors);
  return std::string(code);
}

}  // namespace cruller::compiler
