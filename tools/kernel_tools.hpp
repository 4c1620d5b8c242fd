#pragma once

#include <functional>

#include "tools/commands.hpp"

namespace CLI {
class App;
}

namespace cruller::tools {

/// The command lines of check, trace, capture, replay and compile. It must outlive the parsing.
class KernelTools {
 public:
  /// The subcommand that runs sets `status`.
  KernelTools(CLI::App& app, int& status);

  /// Keeps the application and its arguments from the parser, which would read meanings into some. Returns how many
  /// words are left for it.
  int takeApplication(int argc, char** argv);

 private:
  CLI::App& addWrapper(const char* name, const char* description, std::function<int()> run);
  void addCapture();
  void addReplay();
  void addCompile();

  CLI::App& app_;
  int& status_;
  std::vector<CLI::App*> wrappers_;
  CommandLine application_;
  std::string tracePath_ = "trace.json";
  CaptureArguments capture_;
  ReplayArguments replay_;
  CompileArguments compile_;
};

}  // namespace cruller::tools
