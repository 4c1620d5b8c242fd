#pragma once

#include <stdexcept>

#include "support/function_ref.hpp"

namespace cruller::compiler {

/// The compiler cannot handle this program.
class CompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs Clang and LLVM out of the application's way: on a stack deep enough for their recursion, in the default
/// floating-point mode, and with their fatal errors turned into CompileError. Rethrows what `work` throws.
void runOnCompilerThread(FunctionRef<void()> work);

}  // namespace cruller::compiler
