#pragma once

#include <clang/Lex/PPCallbacks.h>

#include <map>

namespace cruller::compiler {

/// Watches the preprocessor, and then writes the main file with the headers that it used in place. Nothing else is
/// preprocessed, so the text still suits another device.
class IncludeExpander final : public clang::PPCallbacks {
 public:
  explicit IncludeExpander(const clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  [[nodiscard]] std::string expandMainFile() const;

 private:
  struct Directive {
    clang::SourceLocation begin;
    clang::SourceLocation end;
    clang::FileID entered;  ///< Invalid if a guard kept the file out.
  };

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef, bool,
                          clang::CharSourceRange name, clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override;
  void FileChanged(clang::SourceLocation location, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override;
  void expand(clang::FileID file, std::string& text) const;
  [[nodiscard]] std::string lineDirective(clang::SourceLocation location) const;

  const clang::Preprocessor& preprocessor_;
  std::map<clang::FileID, std::vector<Directive>> directives_;
};

/// A header's path as users know it, without the folder that only Clang sees.
std::string_view withoutVirtualFolder(std::string_view path);

/// The folder in which Clang finds the source, and the headers that came with it.
inline constexpr const char* kProgramFolder = "/<cruller>/program";

}  // namespace cruller::compiler
