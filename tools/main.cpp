#include <CLI/CLI.hpp>
#include <iostream>

#include "benchmark/target.hpp"
#include "tools/commands.hpp"
#include "tools/kernel_tools.hpp"
#include "tools/manual.hpp"

namespace {

using namespace cruller::tools;

int run(int argc, char** argv) {
  CLI::App app("Tools for the Cruller OpenCL driver.", "cruller");
  app.set_version_flag("--version", "cruller " CRULLER_VERSION);
  app.require_subcommand(1);
  addManualFlag(app);
  int status = 0;

  app.add_subcommand("devices", "List the devices of every OpenCL platform")->callback([&] { status = listDevices(); });
  app.add_subcommand("env", "List the driver's settings, and their values")->callback([&] { status = listSettings(); });
  app.add_subcommand("doctor", "Say why programs do not see a device, and what to do about it")->callback([&] {
    status = runDoctor();
  });

  BenchArguments bench;
  CLI::App& benchCommand = *app.add_subcommand("bench", "Time Cruller beside every other installed platform");
  benchCommand.add_option("suite", bench.suites, "What to time")
      ->required()
      ->check(CLI::IsMember({"copy", "calls", "kernels", "features", "build"}));
  benchCommand.add_option("--device", bench.device, "Only this kind of device")->check(CLI::IsMember({"cpu", "gpu"}));
  benchCommand.add_option("--only", bench.only, "Only the cases whose names match this regular expression");
  benchCommand.add_flag("--quick", bench.isQuick, "Only the cases that make up the geomean");
  benchCommand.add_option("--random", bench.randomCases, "For copy: this many random shapes instead");
  benchCommand.add_option("--seed", bench.seed, "The seed of the random shapes");
  benchCommand.add_flag("--json", bench.printsJson, "Print JSON, and show the table on stderr");
  benchCommand.add_option("--svg", bench.svgPath, "Also draw a chart in this file");
  benchCommand.callback([&] { status = runBenchmarks(bench); });

  KernelTools kernelTools(app, status);

  try {
    app.parse(kernelTools.takeApplication(argc, argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) try { return run(argc, argv); } catch (const std::exception& error) {
  std::cerr << "cruller: " << cruller::bench::describe(error) << '\n';
  const auto* failure = dynamic_cast<const Failure*>(&error);
  return failure != nullptr ? failure->status() : 1;
}
