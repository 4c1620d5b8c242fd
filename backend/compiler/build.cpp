#include "backend/compiler/build.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

#include <algorithm>

#include "backend/compiler/archive.hpp"
#include "backend/compiler/compiler_thread.hpp"
#include "backend/compiler/disk_cache.hpp"
#include "backend/compiler/front_end.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/kept_source.hpp"
#include "backend/compiler/reflection.hpp"
#include "backend/compiler/spirv/reader.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace cruller::compiler {
namespace {

BuildResult guarded(FunctionRef<BuildResult()> step) {
  BuildResult result;
  try {
    runOnCompilerThread([&] { result = step(); });
  } catch (const CompileError& error) {
    return {nullptr, format("error: {}\n", error.what())};
  }
  return result;
}

bool allCurrent(const std::vector<Dependency>& dependencies) {
  return std::ranges::all_of(dependencies, &Dependency::isCurrent);
}

}  // namespace

BuildResult compile(const Source& source, const Options& options, const Dialect& dialect) {
  const Digest key = digestOf({"module", buildId(), source.text, Writer()(source.headers, options, dialect).take()});
  if (const std::optional<std::string> entry = disk_cache::load(key)) {
    std::vector<Dependency> dependencies;
    std::string buildLog;
    auto module = std::make_shared<Module>();
    if (Reader(*entry)(dependencies, buildLog, *module).complete() && allCurrent(dependencies)) {
      log(LogLevel::Debug, "program: IR from the cache");
      return {std::move(module), std::move(buildLog)};
    }
  }
  return guarded([&] {
    FrontEndResult result = runFrontEnd(source, options, dialect);
    // A header that changed while Clang ran must not be recorded with the wrong contents.
    if (result.build.module && !result.dependsOnTime && allCurrent(result.dependencies)) {
      disk_cache::store(key, Writer()(result.dependencies, result.build.log, *result.build.module).take());
    }
    return std::move(result.build);
  });
}

BuildResult translateSpirv(std::string_view bytes, const SpecializationConstants& constants, const Options& options) {
  return guarded([&] {
    QuietContext context;
    llvm::Module module("program", context);
    module.setTargetTriple(llvm::Triple(kNeutralTriple));
    module.setDataLayout(module.getTargetTriple().computeDataLayout());
    spirv::read(spirv::parse(bytes), constants, options, module);
    std::string problems;
    if (llvm::raw_string_ostream out(problems); llvm::verifyModule(module, &out))
      throw CompileError("the SPIR-V is not valid: " + problems);
    if (!options.optimize) module.addModuleFlag(llvm::Module::Max, kUnoptimizedFlag, 1);
    if (options.keepSource) keepSpirv(module, bytes, constants);
    return BuildResult{reflect(module), {}};
  });
}

BuildResult link(std::span<const std::shared_ptr<const Module>> modules) {
  return guarded([&] {
    QuietContext context;
    const std::unique_ptr<llvm::Module> linked = parseBitcode(modules.front()->bitcode, context);
    llvm::Linker linker(*linked);
    bool hasAllSources = keepsSource(*linked);
    for (const auto& module : modules.subspan(1)) {
      std::unique_ptr<llvm::Module> part = parseBitcode(module->bitcode, context);
      hasAllSources &= keepsSource(*part);
      if (linker.linkInModule(std::move(part))) throw CompileError(context.errors());
    }
    if (!hasAllSources) forgetSources(*linked);
    return BuildResult{reflect(*linked), {}};
  });
}

BuildResult readBitcode(std::string_view bitcode) {
  return guarded([&] {
    QuietContext context;
    const std::unique_ptr<llvm::Module> module = parseBitcode(bitcode, context);
    if (module->getTargetTriple().str() != kNeutralTriple || llvm::verifyModule(*module)) {
      throw CompileError("the program's IR is not valid");
    }
    return BuildResult{reflect(*module, std::string(bitcode)), {}};
  });
}

}  // namespace cruller::compiler
