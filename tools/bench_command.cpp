#include <algorithm>
#include <fstream>
#include <iostream>
#include <regex>

#include "benchmark/report.hpp"
#include "support/text.hpp"
#include "tools/commands.hpp"

namespace cruller::tools {
namespace {

using namespace bench;

/// The first device of this kind on each platform, with Cruller's in front.
std::vector<Target> targetsOfKind(bool isGpu) {
  std::vector<Target> targets;
  for (const cl::Device& device : allDevices()) {
    const bool isWanted = (device.getInfo<CL_DEVICE_TYPE>() & (isGpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU)) != 0;
    if (!isWanted || std::ranges::count(targets, platformNameOf(device), &Target::platform) != 0) continue;
    const Target target(device);
    targets.insert(target.isCruller() ? targets.begin() : targets.end(), target);
  }
  return targets;
}

std::vector<Case> casesOf(const std::string& suite, const SuiteOptions& options) {
  if (suite == "copy") return copySuite(options);
  if (suite == "calls") return callSuite(options);
  if (suite == "features") return featureSuite(options);
  return suite == "kernels" ? kernelSuite(options) : buildSuite(options);
}

std::regex patternOf(const std::string& text) {
  try {
    return std::regex(text);
  } catch (const std::regex_error& error) {
    throw Failure(kUsageError, format("--only: {}", error.what()));
  }
}

}  // namespace

int runBenchmarks(const BenchArguments& arguments) {
  const std::regex only = patternOf(arguments.only);
  std::ostream& table = arguments.printsJson ? std::cerr : std::cout;
  std::ofstream chart;
  if (!arguments.svgPath.empty() && (chart.open(arguments.svgPath), !chart))
    throw std::runtime_error("cannot write " + arguments.svgPath);

  std::vector<Comparison> comparisons;
  for (const bool isGpu : {true, false}) {
    if (arguments.device == (isGpu ? "cpu" : "gpu")) continue;
    const std::vector<Target> targets = targetsOfKind(isGpu);
    if (targets.empty()) continue;
    for (const std::string& suite : arguments.suites) {
      Comparison& comparison = comparisons.emplace_back(Comparison{suite, targets, {}});
      table << tableHeader(comparison) << std::flush;
      for (const Case& what : casesOf(suite, {isGpu, arguments.isQuick, arguments.randomCases, arguments.seed})) {
        if (what.isCeiling || std::regex_search(what.name, only))
          table << tableRow(comparison, comparison.measure(what)) << std::flush;
      }
      table << tableSummary(comparison);
    }
  }
  if (comparisons.empty()) throw std::runtime_error(kNoSuchDevice);
  if (arguments.printsJson) std::cout << toJson(comparisons);
  if (chart.is_open() && !(chart << toSvg(comparisons)).flush())
    throw std::runtime_error("cannot write " + arguments.svgPath);
  return std::ranges::any_of(comparisons, &Comparison::crullerFailed) ? 1 : 0;
}

}  // namespace cruller::tools
