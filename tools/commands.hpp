#pragma once
// The subcommands of `cruller`. Each returns its exit status, or throws.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace cruller::tools {

inline constexpr int kUsageError = 2;

/// A failure that has an exit status of its own.
class Failure : public std::runtime_error {
 public:
  Failure(int status, const std::string& reason) : std::runtime_error(reason), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

inline constexpr const char* kNoDriver =
    "the OpenCL loader finds no Cruller device; install the driver, or set OCL_ICD_VENDORS to the folder of "
    "cruller.icd";
inline constexpr const char* kNoSuchDevice =
    "the OpenCL loader finds no such device; `cruller devices` lists what it does find";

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

/// An application and its arguments.
using CommandLine = std::vector<std::string>;

int runCheck(const CommandLine& command);
int runTrace(const CommandLine& command, const std::string& path);

struct CaptureArguments {
  std::string kernel;
  unsigned launch = 1;
  std::string output;
};
int runCapture(const CommandLine& command, const CaptureArguments& arguments);

struct ReplayArguments {
  std::string input;
  std::string platform;
  std::string device;
  unsigned runs = 5;
  double tolerance = 0;
  std::string dump;
  std::string from = "replay";
  std::string output;
  bool lists = false;
};
int runReplay(const ReplayArguments& arguments);

struct CompileArguments {
  std::string input;
  std::vector<std::string> macros;
  std::vector<std::string> includeFolders;
  std::string options;
  std::string emit;
  std::string output;
  std::string kernel;
  unsigned computeCapability = 90;
};
int runCompile(const CompileArguments& arguments);

}  // namespace cruller::tools
