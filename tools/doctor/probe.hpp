#pragma once

#include <string>
#include <vector>

#include "support/function_ref.hpp"

namespace cruller::tools::doctor {

using Fields = std::vector<std::string>;

struct Probe {
  Fields answer;
  std::string failure;  ///< Why there is no answer, if there is none.
  std::string printed;

  /// What Cruller logged, a message a line.
  [[nodiscard]] std::vector<std::string_view> driverLog() const;
};

/// Runs `ask` in a child process, because a driver that is being asked may crash, hang or print. The doctor's own
/// process therefore loads no driver, which is also what lets each child start CUDA. Cruller logs at `logLevel` there.
Probe probe(FunctionRef<Fields()> ask, const char* logLevel = "error");

/// Throws with the dynamic linker's words.
void* openLibrary(const std::string& name);
/// Throws if the library lacks it.
void* symbolOf(void* library, const char* name);
/// The file that a symbol was loaded from.
std::string fileOf(const void* symbol);

}  // namespace cruller::tools::doctor
