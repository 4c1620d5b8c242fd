#include "backend/compiler/include_expander.hpp"

#include <clang/Lex/Preprocessor.h>

#include "support/text.hpp"

namespace cruller::compiler {

using namespace clang;

std::string_view withoutVirtualFolder(std::string_view path) {
  llvm::StringRef rest = path;
  return rest.consume_front(kProgramFolder) ? rest.drop_front() : rest;
}

void IncludeExpander::InclusionDirective(SourceLocation hash, const Token&, llvm::StringRef, bool, CharSourceRange name,
                                         OptionalFileEntryRef, llvm::StringRef, llvm::StringRef, const clang::Module*,
                                         bool, SrcMgr::CharacteristicKind) {
  const SourceManager& files = preprocessor_.getSourceManager();
  // The name may come from a macro.
  const CharSourceRange written = Lexer::getAsCharRange(
      name.getEnd().isMacroID() ? files.getExpansionRange(name.getBegin()) : name, files, preprocessor_.getLangOpts());
  directives_[files.getFileID(hash)].push_back({hash, written.getEnd(), {}});
}

void IncludeExpander::FileChanged(SourceLocation location, FileChangeReason reason, SrcMgr::CharacteristicKind,
                                  FileID) {
  const SourceManager& files = preprocessor_.getSourceManager();
  const FileID file = files.getFileID(location);
  // A line marker also claims to enter a file.
  if (reason != EnterFile || location != files.getLocForStartOfFile(file)) return;
  const auto includer = directives_.find(files.getFileID(files.getExpansionLoc(files.getIncludeLoc(file))));
  if (includer != directives_.end()) includer->second.back().entered = file;
}

std::string IncludeExpander::expandMainFile() const {
  std::string text;
  expand(preprocessor_.getSourceManager().getMainFileID(), text);
  return text;
}

void IncludeExpander::expand(FileID file, std::string& text) const {
  const SourceManager& files = preprocessor_.getSourceManager();
  const llvm::StringRef whole = files.getBufferData(file);
  size_t copied = whole.size() - withoutByteOrderMark(whole).size();
  if (const auto found = directives_.find(file); found != directives_.end()) {
    for (const Directive& directive : found->second) {
      text += whole.slice(copied, files.getFileOffset(directive.begin));
      if (directive.entered.isValid()) {
        text += lineDirective(files.getLocForStartOfFile(directive.entered));
        expand(directive.entered, text);
        text += "\n\n" + lineDirective(directive.end);
      }
      copied = files.getFileOffset(directive.end);
    }
  }
  text += whole.substr(copied);
}

std::string IncludeExpander::lineDirective(SourceLocation location) const {
  const PresumedLoc place = preprocessor_.getSourceManager().getPresumedLoc(location);
  return format("#line {} \"{}\"\n", place.getLine(), Lexer::Stringify(withoutVirtualFolder(place.getFilename())));
}

}  // namespace cruller::compiler
