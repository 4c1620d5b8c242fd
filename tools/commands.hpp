#pragma once
// The subcommands of `cruller`. Each returns its exit status, or throws.

#include <cstdint>
#include <string>
#include <vector>

namespace cruller::tools {

int listDevices();
int listSettings();
int runDoctor();

struct BenchArguments {
  std::vector<std::string> suites;
  std::string device;  ///< cpu, gpu, or empty for both.
  std::string only = ".";
  bool isQuick = false;
  unsigned randomCases = 0;
  uint64_t seed = 1;
  bool printsJson = false;
  std::string svgPath;
};
int runBenchmarks(const BenchArguments& arguments);

}  // namespace cruller::tools
