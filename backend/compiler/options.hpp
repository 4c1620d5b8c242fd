#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace cruller::compiler {

/// Which call the options were given to.
enum class Step : uint8_t { Build, Compile, Link };

struct Options {
  std::vector<std::string> frontEndArguments;
  bool optimize = true;
  bool describeArguments = false;
  bool createLibrary = false;
  /// Puts the source and its line numbers in the IR, for the tools. No option sets it.
  bool keepSource = false;

  static void fields(auto& self, auto& archive) {
    archive(self.frontEndArguments, self.optimize, self.describeArguments, self.keepSource);
  }
};

class InvalidOptions : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Splits at white space outside quotes; nothing else of a shell applies. Throws InvalidOptions.
Options parseOptions(std::string_view text, Step step);

}  // namespace cruller::compiler
