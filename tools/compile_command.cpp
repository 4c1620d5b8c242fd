#include <cruller/cl_ext.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "benchmark/target.hpp"
#include "support/numeric.hpp"
#include "support/whole_file.hpp"
#include "tools/application.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

constexpr size_t kMaxSourceBytes = 256 * kMiB;

cl::Device crullersCpu() {
  // It is always there, and a GPU would be slow to wake.
  Application::set(settings::kDevices, "cpu");
  for (const cl::Device& device : bench::allDevices()) {
    if (bench::platformNameOf(device) == "Cruller") return device;
  }
  throw std::runtime_error(kNoDriver);
}

/// As one word of clBuildProgram's options, in which only a quote can be escaped.
std::string asOptionWord(std::string_view word) {
  const size_t quoted = word.find_last_not_of('\\') + 1;
  std::string text = " \"";
  for (const char letter : word.substr(0, quoted)) text += letter == '"' ? "\\\"" : std::string(1, letter);
  return format("{}\"{}''", text, word.substr(quoted));
}

/// So that messages name the file.
std::string lineDirective(std::string_view path) {
  std::string name;
  for (const char letter : printable(path)) {
    if (letter == '"' || letter == '\\' || letter == '?') name += '\\';
    name += letter;
  }
  return format("#line 1 \"{}\"\n", name);
}

std::string optionsOf(const CompileArguments& arguments) {
  std::string options = arguments.options;
  const std::filesystem::path folder = std::filesystem::path(arguments.input).parent_path();
  if (!folder.empty()) options = "-I" + asOptionWord(folder.native()) + " " + options;
  for (const std::string& include : arguments.includeFolders) options += " -I" + asOptionWord(include);
  for (const std::string& macro : arguments.macros) options += " -D" + asOptionWord(macro);
  return options;
}

std::string listingOf(const cl::Device& device, const cl::Program& program, const CompileArguments& arguments) {
  const auto list = reinterpret_cast<clListProgramCRULLER_fn>(
      clGetExtensionFunctionAddressForPlatform(device.getInfo<CL_DEVICE_PLATFORM>(), "clListProgramCRULLER"));
  if (list == nullptr) throw std::runtime_error("the driver is older than this command");
  const cl_uint form = arguments.emit == "ir"    ? CL_LISTING_IR_CRULLER
                       : arguments.emit == "ptx" ? CL_LISTING_PTX_CRULLER
                                                 : CL_LISTING_ASSEMBLY_CRULLER;
  std::string text;
  const cl_int code = list(
      program(), arguments.kernel.empty() ? nullptr : arguments.kernel.c_str(), form, arguments.computeCapability,
      [](const char* listing, void* place) { *static_cast<std::string*>(place) = listing; }, &text);
  if (code != CL_SUCCESS) throw cl::Error(code, "clListProgramCRULLER");
  return text;
}

}  // namespace

int runCompile(const CompileArguments& arguments) {
  const bool readsInput = arguments.input == "-";
  const bool prints = arguments.output.empty() || arguments.output == "-";
  const bool makesBinary = arguments.emit == "binary" || (arguments.emit.empty() && !arguments.output.empty());
  std::error_code isMissing;
  if (!prints && std::filesystem::equivalent(arguments.input, arguments.output, isMissing))
    throw Failure(kUsageError, format("{} is both the input and the output", arguments.input));
  if (makesBinary && prints && isatty(STDOUT_FILENO) != 0)
    throw Failure(kUsageError, "a binary is not for a terminal; name a file with -o");
  const std::string source = readFile(readsInput ? "/dev/stdin" : arguments.input, kMaxSourceBytes);
  if (source.size() == kMaxSourceBytes) throw std::runtime_error(format("{} is too large", arguments.input));

  const cl::Device device = crullersCpu();
  std::string reason;
  const cl::Context context(
      device, nullptr,
      [](const char* text, const void*, size_t, void* place) { *static_cast<std::string*>(place) = text; }, &reason);
  std::string result;
  try {
    // In two strings, since the driver looks for a byte order mark at the start of each.
    const cl::Program program(context, {lineDirective(readsInput ? "<stdin>" : arguments.input), source});
    const cl_int code = clBuildProgram(program(), 0, nullptr, optionsOf(arguments).c_str(), nullptr, nullptr);
    std::cerr << program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    if (code != CL_SUCCESS) return code == CL_INVALID_BUILD_OPTIONS ? kUsageError : 1;
    if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) say(format("warning: {} has no kernel", arguments.input));
    if (makesBinary) {
      const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
      result.assign(binary.begin(), binary.end());
    } else if (!arguments.emit.empty()) {
      result = listingOf(device, program, arguments);
    }
  } catch (const cl::Error&) {
    if (reason.empty()) throw;
    throw std::runtime_error(format("{}: {}", arguments.input, reason));
  }
  writeOutput(arguments.output, result);
  return 0;
}

}  // namespace cruller::tools
