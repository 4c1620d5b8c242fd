#pragma once

#include <stdexcept>

#include "src/core/opencl.hpp"
#include "support/text.hpp"
// After the private header, which configures the OpenCL ones.
#include "cruller/error_name.hpp"

namespace cruller::core {

/// Why a call or a command failed: the code for the application, and a sentence for its author.
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  [[nodiscard]] cl_int code() const { return code_; }

  /// The exception being handled, whatever its type.
  static Error current() noexcept;

 private:
  cl_int code_;
};

[[noreturn]] void throwError(cl_int code, std::string_view reason, std::format_args arguments);

template <typename... Args>
[[noreturn]] void fail(cl_int code, std::format_string<const Args&...> reason, const Args&... arguments) {
  throwError(code, reason.get(), std::make_format_args(arguments...));
}

template <typename... Args>
void require(bool holds, cl_int code, std::format_string<const Args&...> reason, const Args&... arguments) {
  if (!holds) [[unlikely]]
    throwError(code, reason.get(), std::make_format_args(arguments...));
}

}  // namespace cruller::core
