#pragma once

namespace clang {
class Preprocessor;
}

namespace cruller::compiler {

inline constexpr unsigned kMaxBracketDepth = 1024;
/// Operators, `else`s and labels that chain into one statement. Clang recurses once for each.
inline constexpr unsigned kMaxNesting = 10000;
/// Tokens in a program after macro expansion.
inline constexpr unsigned kMaxTokens = 50'000'000;

/// Makes the compilation fail as soon as the preprocessed source passes one of the limits.
void guardNesting(clang::Preprocessor& preprocessor);

}  // namespace cruller::compiler
