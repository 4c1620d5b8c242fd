#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "cruller/host/bindings.hpp"
// After the bindings, which choose the version of the C headers.
#include "cruller/error_name.hpp"

namespace cruller::host {

/// What the library throws: a sentence, and the OpenCL code that the driver gave or that fits best.
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  [[nodiscard]] cl_int code() const { return code_; }

 private:
  cl_int code_;
};

/// A program that did not build. `what()` ends with the log.
class BuildError : public Error {
 public:
  BuildError(cl_int code, const std::string& heading, const std::string& log)
      : Error(code, heading + log), logStart_(heading.size()) {}
  [[nodiscard]] std::string log() const { return what() + logStart_; }

 private:
  size_t logStart_;
};

namespace detail {

[[noreturn]] void fail(cl_int code, const auto&... reason) {
  std::ostringstream sentence;
  (sentence << ... << reason);
  throw Error(code, sentence.str());
}

void require(bool condition, cl_int code, const auto&... reason) {
  if (!condition) fail(code, reason...);
}

void check(cl_int result, const auto&... action) {
  if (result != CL_SUCCESS) fail(result, action..., " failed: ", errorName(result));
}

/// The answer of a clGet*Info function, given the arguments that come before the size.
template <typename T>
T query(auto function, auto... arguments) {
  T answer{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "a query");
    answer.resize(size + 1);
    check(function(arguments..., answer.size(), answer.data(), nullptr), "a query");
    answer.resize(answer.find('\0'));
  } else {
    check(function(arguments..., sizeof(T), &answer, nullptr), "a query");  // NOLINT(bugprone-sizeof-expression)
  }
  return answer;
}

/// Calls a clCreate* function, given the arguments that come before the error code.
auto create(const auto& what, auto function, auto... arguments) {
  cl_int result = CL_SUCCESS;
  const auto handle = function(arguments..., &result);
  check(result, "creating ", what);
  return handle;
}

}  // namespace detail
}  // namespace cruller::host
