#include "tools/kernel_tools.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace cruller::tools {

KernelTools::KernelTools(CLI::App& app, int& status) : app_(app), status_(status) {
  addWrapper("check", "Run an application, and report its kernels' out-of-range accesses", [this] {
    return runCheck(application_);
  }).footer("The exit status is the application's, or 1 if that is 0 and something was found.");
  addWrapper("trace", "Run an application, write its timeline, and say where the time went",
             [this] { return runTrace(application_, tracePath_); })
      .add_option("-o,--output", tracePath_, "The timeline, in Chrome's trace format")
      ->capture_default_str();
  addCapture();
  addReplay();
  addCompile();
}

CLI::App& KernelTools::addWrapper(const char* name, const char* description, std::function<int()> run) {
  CLI::App& command = *wrappers_.emplace_back(app_.add_subcommand(name, description));
  command.add_option("application", "The application and its arguments, after --")->expected(1, -1);
  command.callback([this, tool = std::move(run)] {
    if (application_.empty()) throw CLI::RequiredError("application");
    status_ = tool();
  });
  return command;
}

void KernelTools::addCapture() {
  CLI::App& command = addWrapper("capture", "Run an application, and save one launch of a kernel for replay",
                                 [this] { return runCapture(application_, capture_); });
  command.add_option("-k,--kernel", capture_.kernel, "The kernel's name")->required();
  command.add_option("-n,--launch", capture_.launch, "Which of its launches")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  command.add_option("-o,--output", capture_.output, "The capture; by default, the kernel's name and .capture");
}

void KernelTools::addReplay() {
  CLI::App& command = *app_.add_subcommand("replay", "Run a captured launch again, time it and compare its results");
  command.footer("The exit status is 0 if the results are the same, 1 if they differ, and 2 for trouble.");
  command.add_option("file", replay_.input, "What `cruller capture` saved")->required();
  command.add_option("--platform", replay_.platform, "Part of a platform's name; by default, Cruller");
  command.add_option("--device", replay_.device, "cpu, gpu or part of a device's name; by default, the capture's");
  command.add_option("--runs", replay_.runs, "How many runs to time")
      ->check(CLI::Range(0, 1000000))
      ->capture_default_str();
  command
      .add_option("--tolerance", replay_.tolerance,
                  "How far floating-point results may be off: relative, or absolute below 1")
      ->check(CLI::Range(0.0, 1e30));
  CLI::Option* dump = command.add_option("--dump", replay_.dump, "Print this argument, given by name or number");
  command
      .add_option("--from", replay_.from, "Dump it as it was before or after the captured launch, or after the replay")
      ->check(CLI::IsMember({"before", "after", "replay"}))
      ->capture_default_str()
      ->needs(dump);
  command.add_option("-o,--output", replay_.output, "Dump its raw bytes to this file instead")->needs(dump);
  command.add_flag("--list", replay_.lists, "Only describe the launch and its arguments")->excludes(dump);
  command.callback([this] { status_ = runReplay(replay_); });
}

void KernelTools::addCompile() {
  CLI::App& command =
      *app_.add_subcommand("compile", "Check OpenCL C, make a program binary, or show the code it gives");
  command.add_option("file", compile_.input, "The source, or - for the standard input")->required();
  command.add_option("-D", compile_.macros, "Define a macro, as NAME or NAME=VALUE")->allow_extra_args(false);
  command.add_option("-I", compile_.includeFolders, "Also look for headers in this folder")->allow_extra_args(false);
  command.add_option("--options", compile_.options, "Options as for clBuildProgram, such as -cl-std=CL3.0");
  command.add_option("--emit", compile_.emit, "What to write; by default, a binary with -o and nothing without")
      ->check(CLI::IsMember({"binary", "ir", "ptx", "asm"}));
  command.add_option("-o,--output", compile_.output, "Write to this file, not the standard output");
  command.add_option("-k,--kernel", compile_.kernel, "For ptx and asm: only this kernel");
  command.add_option("--sm", compile_.computeCapability, "For ptx: the GPU's compute capability")
      ->check(CLI::Range(60, 999))
      ->capture_default_str();
  command.callback([this] { status_ = runCompile(compile_); });
}

int KernelTools::takeApplication(int argc, char** argv) {
  const auto wrapper = std::ranges::find(wrappers_, argc > 1 ? argv[1] : "", &CLI::App::get_name);
  if (wrapper == wrappers_.end()) return argc;
  int own = 2;
  while (own < argc && argv[own][0] == '-' && argv[own] != std::string_view("--")) {
    const CLI::Option* option = (*wrapper)->get_option_no_throw(argv[own]);
    own = std::min(argc, own + (option != nullptr && option->get_items_expected_min() > 0 ? 2 : 1));
  }
  application_.assign(argv + own + (own < argc && argv[own] == std::string_view("--") ? 1 : 0), argv + argc);
  return own;
}

}  // namespace cruller::tools
