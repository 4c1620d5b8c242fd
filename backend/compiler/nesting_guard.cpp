#include "backend/compiler/nesting_guard.hpp"

#include <clang/Lex/Preprocessor.h>

#include <vector>

#include "support/text.hpp"

namespace cruller::compiler {
namespace {

namespace tok = clang::tok;

/// Keeps an upper bound on the depth of the syntax tree at the current token.
class NestingGuard {
 public:
  explicit NestingGuard(clang::DiagnosticsEngine& diagnostics) : diagnostics_(&diagnostics) {}

  void operator()(const clang::Token& token) {
    if (!tripped_) {
      count(token);
      if (depth_ > kMaxNesting) {
        trip(token, format("the source nests more than {} operators, branches or brackets deep", kMaxNesting));
      } else if (++tokens_ > kMaxTokens) {
        trip(token, format("the source expands to more than {} tokens", kMaxTokens));
      }
    }
    // Clang parses on after a fatal error, and has no other way to be stopped.
    if (tripped_) const_cast<clang::Token&>(token).setKind(tok::eof);
  }

 private:
  struct Level {
    unsigned chained = 0;
    bool commasSeparate = false;  ///< In an initialiser list, commas are not operators.
  };

  void count(const clang::Token& token) {
    const bool statementEnded = previous_ == tok::semi || previous_ == tok::r_brace;
    if ((statementEnded && token.isNot(tok::kw_else)) || (token.is(tok::comma) && levels_.back().commasSeparate)) {
      depth_ -= std::exchange(levels_.back().chained, 0);
    }
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      const bool initializer = token.is(tok::l_brace) && (previous_ == tok::equal || levels_.back().commasSeparate);
      chain();
      levels_.push_back({0, initializer});
    } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && levels_.size() > 1) {
      depth_ -= levels_.back().chained;
      levels_.pop_back();
    } else if (tok::getPunctuatorSpelling(token.getKind()) != nullptr ||
               token.isOneOf(tok::kw_do, tok::kw_sizeof, tok::kw___extension__, tok::kw___real, tok::kw___imag)) {
      chain();
    }
    previous_ = token.getKind();
  }

  void chain() {
    ++levels_.back().chained;
    ++depth_;
  }

  void trip(const clang::Token& token, const std::string& reason) {
    tripped_ = true;
    // Without a location: quoting a line this long would bury the message.
    const clang::PresumedLoc where = diagnostics_->getSourceManager().getPresumedLoc(token.getLocation());
    diagnostics_->Report(diagnostics_->getCustomDiagID(clang::DiagnosticsEngine::Fatal, "at line %0, %1"))
        << (where.isValid() ? where.getLine() : 0) << reason;
  }

  clang::DiagnosticsEngine* diagnostics_;
  std::vector<Level> levels_{1};
  tok::TokenKind previous_ = tok::unknown;
  unsigned depth_ = 0;
  unsigned tokens_ = 0;
  bool tripped_ = false;
};

}  // namespace

void guardNesting(clang::Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher([guard = std::make_unique<NestingGuard>(preprocessor.getDiagnostics())](
                                   const clang::Token& token) { (*guard)(token); });
}

}  // namespace cruller::compiler
