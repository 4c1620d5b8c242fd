#include "backend/compiler/signature.hpp"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <charconv>

#include "support/text.hpp"

namespace cruller::compiler {
namespace {

/// Reads a demangled type such as "unsigned int vector[4] const AS1*".
Signature::Parameter parseParameter(std::string_view text) {
  Signature::Parameter parameter;
  parameter.isPointer = text.contains('*');
  for (std::string_view word : split(text.substr(0, text.find('*')), ' ')) {
    constexpr std::string_view kVector = "vector[";
    if (word.starts_with(kVector)) {
      std::from_chars(word.begin() + kVector.size(), word.end(), parameter.lanes);
    } else if (word == "unsigned") {
      parameter.element += 'u';
    } else if (word.starts_with("ocl_image")) {
      parameter.element += word.substr(0, word.rfind('_'));
    } else if (!word.starts_with("AS") && word != "const" && word != "volatile" && word != "restrict") {
      parameter.element += word;
    }
  }
  return parameter;
}

}  // namespace

Signature Signature::ofSymbol(std::string_view symbol) {
  const std::string demangled = llvm::demangle(symbol);
  const size_t open = demangled.find('(');
  Signature signature{demangled.substr(0, open), {}};
  if (open == std::string::npos) return signature;
  for (const std::string_view type :
       split(std::string_view(demangled).substr(open + 1, demangled.size() - open - 2), ',')) {
    signature.parameters.push_back(parseParameter(type));
  }
  return signature;
}

std::string Signature::text() const {
  std::vector<std::string> types;
  types.reserve(parameters.size());
  for (const auto& [element, lanes, isPointer] : parameters) {
    types.push_back(element + (lanes > 1 ? std::to_string(lanes) : "") + (isPointer ? "*" : ""));
  }
  return format("{}({})", name, join(types, ","));
}

std::optional<Signature> Signature::lane() const {
  if (std::ranges::all_of(parameters, [](const Parameter& parameter) { return parameter.lanes == 1; })) {
    return std::nullopt;
  }
  Signature scalar = *this;
  for (Parameter& parameter : scalar.parameters) parameter.lanes = 1;
  if (name.starts_with("convert_"))
    std::erase_if(scalar.name, [](char letter) { return letter >= '0' && letter <= '9'; });
  // On vectors, select tests the top bit of its condition, not whether it is zero.
  if (name == "select") scalar.name = "__cruller_select_lane";
  return scalar;
}

}  // namespace cruller::compiler
