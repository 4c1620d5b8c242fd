#pragma once

#include <optional>
#include <string_view>

#include "backend/compiler/signature.hpp"

namespace cruller::compiler {

struct Builtin {
  std::string_view key;
  std::string_view piece;
  /// The library has only the scalar overload, which is to be applied to each lane.
  bool perLane = false;
};

/// Looks in the target's own set (a folder of kernels/builtins), then the common set, then libclc. A name that starts
/// with __libclc_ asks for libclc's version of what follows.
std::optional<Builtin> findBuiltin(const Signature& signature, std::string_view targetSet);

}  // namespace cruller::compiler
