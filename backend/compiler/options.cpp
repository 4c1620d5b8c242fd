#include "backend/compiler/options.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace cruller::compiler {
namespace {

enum class Effect : uint8_t { Forward, Ignore };

struct Flag {
  std::string_view name;
  Effect effect;
  bool alsoWhenLinking;
};

// The ignored ones grant permissions that the driver has no use for, or ask for what it always does.
constexpr std::array kFlags{
    Flag{"-cl-single-precision-constant", Effect::Forward, false},
    Flag{"-cl-fp32-correctly-rounded-divide-sqrt", Effect::Forward, false},
    Flag{"-cl-mad-enable", Effect::Forward, false},
    Flag{"-cl-no-signed-zeros", Effect::Forward, true},
    Flag{"-cl-unsafe-math-optimizations", Effect::Forward, true},
    Flag{"-cl-finite-math-only", Effect::Forward, true},
    Flag{"-cl-fast-relaxed-math", Effect::Forward, true},
    Flag{"-cl-uniform-work-group-size", Effect::Forward, false},
    Flag{"-w", Effect::Forward, false},
    Flag{"-cl-no-signed-zeroes", Effect::Ignore, true},
    Flag{"-cl-denorms-are-zero", Effect::Ignore, true},
    Flag{"-cl-no-subgroup-ifp", Effect::Ignore, true},
    Flag{"-cl-strict-aliasing", Effect::Ignore, false},
    Flag{"-g", Effect::Ignore, true},
};

constexpr std::array<std::string_view, 8> kStandards{"CL1.0", "CL1.1", "CL1.2",    "CL2.0",
                                                     "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"};

bool isSpace(char letter) { return std::string_view(" \t\n\r\v\f").contains(letter); }

/// Quotes group words and are dropped: -DE="a + b" gives a + b. A character literal in a value keeps its quotes, as in
/// -DC='a', and a backslash protects a double quote or a space.
std::vector<std::string> splitWords(std::string_view text) {
  std::vector<std::string> words;
  for (size_t at = 0; at < text.size(); ++at) {
    if (isSpace(text[at])) continue;
    std::string& word = words.emplace_back();
    char quote = 0;
    for (; at < text.size() && (quote != 0 || !isSpace(text[at])); ++at) {
      const std::string_view rest = text.substr(at);
      const size_t literalLength = rest.starts_with("'\\") ? 4 : 3;
      if (rest.starts_with("\\\"") || (quote == 0 && rest.starts_with("\\ "))) {
        word += text[++at];
      } else if (quote == 0 && rest[0] == '\'' && word.contains('=') && rest.size() >= literalLength &&
                 rest[literalLength - 1] == '\'') {
        word += rest.substr(0, literalLength);
        at += literalLength - 1;
      } else if (quote == 0 && (rest[0] == '"' || rest[0] == '\'')) {
        quote = rest[0];
      } else if (quote != 0 && rest[0] == quote) {
        quote = 0;
      } else {
        word += rest[0];
      }
    }
    if (quote != 0) throw InvalidOptions(format("the quote {} in the options is never closed", quote));
  }
  return words;
}

std::string standardArgument(const std::string& word) {
  std::string name = word.substr(word.find('=') + 1);
  for (char& letter : name) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  if (!std::ranges::contains(kStandards, name)) {
    throw InvalidOptions(format("'{}' names no known language; choose from {}", word, join(kStandards, ", ")));
  }
  return "-cl-std=" + name;
}

}  // namespace

Options parseOptions(std::string_view text, Step step) {
  const std::vector<std::string> words = splitWords(withoutByteOrderMark(text));
  const bool linking = step == Step::Link;
  Options options;
  bool linkOptionsEnabled = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto* flag = std::ranges::find(kFlags, *word, &Flag::name);
    if (flag != kFlags.end() && (!linking || flag->alsoWhenLinking)) {
      if (flag->effect == Effect::Forward) options.frontEndArguments.push_back(*word);
    } else if (word->empty() || word->starts_with("-cl-nv-")) {
      continue;  // Programs written for NVIDIA's driver pass tuning hints for its compiler.
    } else if (*word == "-cl-kernel-arg-info") {
      options.describeArguments = true;
    } else if (linking && *word == "-create-library") {
      options.createLibrary = true;
    } else if (linking && *word == "-enable-link-options") {
      linkOptionsEnabled = true;
    } else if (linking) {
      throw InvalidOptions(format("'{}' is not a linker option", *word));
    } else if (*word == "-cl-opt-disable") {
      options.optimize = false;
    } else if (word->starts_with("-cl-std=")) {
      options.frontEndArguments.push_back(standardArgument(*word));
    } else if (*word == "-D" || *word == "-U" || *word == "-I") {
      const std::string& name = *word;
      if (++word == words.end()) throw InvalidOptions(format("'{}' needs a value after it", name));
      options.frontEndArguments.insert(options.frontEndArguments.end(), {name, *word});
    } else if (word->starts_with("-D") || word->starts_with("-U") || word->starts_with("-I") ||
               word->starts_with("-W")) {
      options.frontEndArguments.push_back(*word);
    } else {
      throw InvalidOptions(format("'{}' is not a compiler option", *word));
    }
  }
  if (linkOptionsEnabled && !options.createLibrary) throw InvalidOptions("-enable-link-options needs -create-library");
  return options;
}

}  // namespace cruller::compiler
