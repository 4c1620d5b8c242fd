#include "backend/compiler/front_end.hpp"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>

#include "backend/compiler/embedded.hpp"
#include "backend/compiler/include_expander.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/kept_source.hpp"
#include "backend/compiler/nesting_guard.hpp"
#include "backend/compiler/reflection.hpp"
#include "support/text.hpp"

namespace cruller::compiler {
namespace {

// These exist only in Clang's view of the file system.
constexpr std::string_view kVirtualRoot = "/<cruller>";
constexpr const char* kSystemFolder = "/<cruller>/system";
constexpr const char* kSourcePath = "/<cruller>/program/<source>";

/// The real file system, noting every path that is asked for.
class RecordingFileSystem final : public llvm::vfs::ProxyFileSystem {
 public:
  explicit RecordingFileSystem(std::vector<Dependency>& dependencies)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), dependencies_(dependencies) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    if (const std::error_code error = admit(path.str())) return error;
    return ProxyFileSystem::status(path);
  }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (const std::error_code error = admit(path.str())) return error;
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  std::error_code admit(const std::string& path) {
    if (path.starts_with(kVirtualRoot)) return std::make_error_code(std::errc::no_such_file_or_directory);
    if (seen_.insert(path).second) dependencies_.push_back(Dependency::observe(path));
    // Reading a device or a pipe might never end.
    bool isSpecial = false;
    if (const std::error_code error = llvm::sys::fs::is_other(path, isSpecial)) return error;
    return isSpecial ? std::make_error_code(std::errc::not_supported) : std::error_code();
  }

  std::vector<Dependency>& dependencies_;
  llvm::StringSet<> seen_;
};

/// Stops at unoptimised IR, without Clang's own pass pipeline.
class GenerateIr final : public clang::ASTFrontendAction {
 public:
  GenerateIr(llvm::LLVMContext& context, const Options& options) : context_(context), options_(options) {}

  std::unique_ptr<llvm::Module> module;
  bool dependsOnTime = false;

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef) override {
    guardNesting(clang.getPreprocessor());
    if (options_.keepSource) {
      auto expander = std::make_unique<IncludeExpander>(clang.getPreprocessor());
      expander_ = expander.get();
      clang.getPreprocessor().addPPCallbacks(std::move(expander));
    }
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, "program", context_);
    generator_ = generator.get();
    return generator;
  }
  void EndSourceFileAction() override {
    dependsOnTime = getCompilerInstance().getPreprocessor().SawDateOrTime();
    module = generator_->ReleaseModule();
    if (module && expander_ != nullptr) keepOpenClC(*module, expander_->expandMainFile(), options_);
  }

  llvm::LLVMContext& context_;
  const Options& options_;
  clang::CodeGenerator* generator_ = nullptr;
  const IncludeExpander* expander_ = nullptr;
};

std::vector<std::string> clangArguments(const Options& options, const Dialect& dialect) {
  std::vector<std::string> arguments{
      "-triple", kNeutralTriple, "-O2", "-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info",
      "-discard-value-names", "-disable-pragma-debug-crash", "-ferror-limit", "50", "-ffp-contract=on",
      "-fbracket-depth", std::to_string(kMaxBracketDepth), "-nostdsysteminc", "-nobuiltininc", "-internal-isystem",
      kSystemFolder, "-I", kProgramFolder,
      // Kernels pun types freely, and expect `inline` to give a definition.
      "-relaxed-aliasing", "-fgnu89-inline",
      // What older versions of Clang let pass, programs still do.
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
      "-Wno-error=return-mismatch", "-Wno-unknown-attributes"};
  // With the root as the folder of the compilation, files keep the names that they were given.
  if (options.keepSource)
    arguments.insert(arguments.end(), {"-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=/"});
  std::string_view standard;
  for (const std::string_view argument : options.frontEndArguments) {
    if (argument.starts_with("-cl-std=")) standard = argument.substr(argument.find('=') + 1);
  }
  const bool isCxx = standard.starts_with("CLC++");
  const bool isVersion2 = standard == "CL2.0" || standard == "CLC++" || standard == "CLC++1.0";

  std::string extensions = "-cl-ext=-all";
  for (const std::string& feature : dialect.features) {
    extensions += ",+" + feature;
    // Clang defines only the extensions that it knows in the chosen version of the language.
    // It also declares the sub-group functions in version 2.0 only if that feature's macro is set.
    if (feature.starts_with("cl_") || (isVersion2 && feature == "__opencl_c_subgroups"))
      arguments.push_back("-D" + feature);
  }
  arguments.push_back(extensions);
  for (const std::string& macro : dialect.macros) arguments.push_back("-D" + macro);
  arguments.insert(arguments.end(), options.frontEndArguments.begin(), options.frontEndArguments.end());

  if (isCxx) std::erase(arguments, "-fgnu89-inline");
  arguments.insert(arguments.end(), {"-I", ".", "-x", isCxx ? "clcpp" : "cl", kSourcePath});
  return arguments;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem(const Source& source,
                                                           std::vector<Dependency>& dependencies) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](const std::string& path, llvm::StringRef text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  };
  add(format("{}/opencl-c-base.h", kSystemFolder), embedded::openClBaseHeader());
  add(kSourcePath, format("#line 1 \"<source>\"\n{}", source.text));
  for (const Header& header : source.headers) {
    add(header.name.starts_with('/') ? header.name : format("{}/{}", kProgramFolder, header.name), header.text);
  }
  auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(dependencies));
  overlay->pushOverlay(memory);
  return overlay;
}

}  // namespace

Dependency Dependency::observe(std::string path) {
  const llvm::sys::fs::file_type type = llvm::sys::fs::get_file_type(path);
  std::unique_ptr<llvm::MemoryBuffer> contents;
  if (type == llvm::sys::fs::file_type::regular_file) {
    if (auto read = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true)) contents = std::move(*read);
  }
  return {std::move(path), digestOf({std::to_string(static_cast<int>(type)), contents ? contents->getBuffer() : ""})};
}

FrontEndResult runFrontEnd(const Source& source, const Options& options, const Dialect& dialect) {
  FrontEndResult result;
  llvm::raw_string_ostream log(result.build.log);
  const std::vector<std::string> arguments = clangArguments(options, dialect);
  std::vector<const char*> argv(arguments.size());
  std::ranges::transform(arguments, argv.begin(), &std::string::c_str);

  clang::DiagnosticOptions printing;
  printing.ShowPresumedLoc = true;
  clang::TextDiagnosticPrinter printer(log, printing);
  clang::DiagnosticsEngine argumentDiagnostics(clang::DiagnosticIDs::create(), printing, &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, argv, argumentDiagnostics)) return result;

  QuietContext context;
  clang::CompilerInstance clang(std::move(invocation));
  clang.setVirtualFileSystem(fileSystem(source, result.dependencies));
  clang.createDiagnostics(&printer, false);
  clang.setVerboseOutputStream(log);
  GenerateIr action(context, options);
  if (!clang.ExecuteAction(action) || !action.module) return result;

  result.dependsOnTime = action.dependsOnTime;
  if (!options.optimize) action.module->addModuleFlag(llvm::Module::Max, kUnoptimizedFlag, 1);
  if (options.describeArguments) action.module->addModuleFlag(llvm::Module::Max, kDescribedFlag, 1);
  result.build.module = reflect(*action.module);
  return result;
}

}  // namespace cruller::compiler
