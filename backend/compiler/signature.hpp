#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cruller::compiler {

/// A builtin's overload, without address spaces, qualifiers or image access: one definition serves all of those.
struct Signature {
  struct Parameter {
    std::string element;
    unsigned lanes = 1;
    bool isPointer = false;
  };

  std::string name;
  std::vector<Parameter> parameters;

  /// Reads a mangled name, or one spelled as a demangler would. A plain name gives no parameters.
  static Signature ofSymbol(std::string_view symbol);

  /// For example "fract(float4,float4*)".
  [[nodiscard]] std::string text() const;
  /// The scalar overload that computes one lane of this one, if this one works on vectors.
  [[nodiscard]] std::optional<Signature> lane() const;
};

}  // namespace cruller::compiler
