#include <algorithm>
#include <filesystem>
#include <iostream>

#include "support/function_ref.hpp"
#include "support/process.hpp"
#include "support/whole_file.hpp"
#include "tools/commands.hpp"
#include "tools/elements.hpp"
#include "tools/output.hpp"
#include "tools/replayer.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

using records::Capture;
using Kind = Capture::Argument::Kind;

// As diff has them.
constexpr int kDiffers = 1;
constexpr int kTrouble = 2;

Capture load(const std::string& path) {
  // Something large of another kind is not worth reading, but a pipe can be read only once.
  std::error_code ignored;
  const bool isOther = !std::filesystem::is_fifo(path, ignored) &&
                       readFile(path, records::kCaptureMagic.size()) != records::kCaptureMagic;
  const size_t limit = usableMemoryBytes() / 4;
  const std::string bytes = isOther ? "" : readFile(path, limit);
  try {
    if (bytes.size() == limit) throw std::runtime_error("it is too large for this machine's memory");
    return records::decodeCapture(bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(format("{}: {}", path, error.what()));
  }
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

/// Of those that match: Cruller's before other platforms', and then the one that the capture was made on.
cl::Device chooseDevice(const ReplayArguments& arguments, const Capture& capture) {
  std::vector<cl::Device> devices = bench::allDevices();
  std::erase_if(devices, [&](const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    const bool matches = arguments.device == "cpu" ? (type & CL_DEVICE_TYPE_CPU) != 0
                         : arguments.device == "gpu"
                             ? (type & CL_DEVICE_TYPE_GPU) != 0
                             : containsIgnoringCase(device.getInfo<CL_DEVICE_NAME>(), arguments.device);
    return !matches || !containsIgnoringCase(bench::platformNameOf(device), arguments.platform);
  });
  if (devices.empty()) throw std::runtime_error(kNoSuchDevice);
  return *std::ranges::min_element(devices, {}, [&](const cl::Device& device) {
    return std::pair(bench::platformNameOf(device) != "Cruller", device.getInfo<CL_DEVICE_NAME>() != capture.device);
  });
}

size_t findArgument(const Capture& capture, const std::string& name) {
  for (size_t index = 0; index < capture.arguments.size(); ++index) {
    const Capture::Argument& argument = capture.arguments[index];
    if (argument.name != name && std::to_string(index) != name) continue;
    if (argument.kind == Kind::Memory || argument.kind == Kind::Value) return index;
    throw std::runtime_error(format("argument '{}' has no contents", name));
  }
  throw std::runtime_error(
      format("kernel '{}' has no argument '{}'; --list shows those that it has", capture.kernel, name));
}

std::string_view partOf(std::string_view memory, const Capture::Argument& argument) {
  return memory.substr(argument.offset, argument.bytes);
}

std::string labelOf(const Capture& capture, size_t index) {
  const Capture::Argument& argument = capture.arguments[index];
  return printable(format("  {} {} {}", index, Elements(capture, argument).typeName(), argument.name));
}

std::string describe(const Capture& capture, const Capture::Argument& argument) {
  switch (argument.kind) {
    case Kind::Value: return join(split(Elements(capture, argument).text(argument.value), '\n'), " ");
    case Kind::Null: return "null";
    case Kind::Local: return sizeText(argument.bytes) + " of local memory";
    case Kind::Sampler: return "a sampler";
    case Kind::Memory: break;
  }
  const Capture::Memory& memory = capture.memories[argument.memory];
  const bool isChanged = memory.after && partOf(*memory.after, argument) != partOf(memory.before, argument);
  return (memory.image ? extentText(memory.image->size) + " pixels" : sizeText(argument.bytes)) +
         (isChanged ? ", changed by the launch" : "");
}

std::string headingOf(const Capture& capture) {
  const std::string groups = capture.localSize.empty() ? "" : " in groups of " + extentText(capture.localSize);
  return printable(format("kernel '{}', {} work-items{}, captured on {}", capture.kernel,
                          extentText(capture.globalSize), groups, capture.device)) +
         '\n';
}

bool hasEnded(const Capture& capture) {
  return std::ranges::all_of(capture.memories, [](const Capture::Memory& memory) { return memory.after.has_value(); });
}

/// `contentsOf` gives one of the capture's memories at the moment that is wanted.
void dump(const ReplayArguments& arguments, const Capture& capture, FunctionRef<std::string(size_t)> contentsOf) {
  const Capture::Argument& argument = capture.arguments[findArgument(capture, arguments.dump)];
  const std::string bytes =
      argument.kind == Kind::Value ? argument.value : std::string(partOf(contentsOf(argument.memory), argument));
  writeOutput(arguments.output, arguments.output.empty() ? Elements(capture, argument).text(bytes) : bytes);
}

std::string timeRuns(Replayer& replayer, unsigned runs) {
  std::vector<uint64_t> times;
  while (times.size() < runs) times.push_back(replayer.run());
  std::ranges::sort(times);
  return format("{} at best, median {} of {}", durationText(times.front()), durationText(times[times.size() / 2]),
                counted(runs, "run"));
}

int replay(const ReplayArguments& arguments, const Capture& capture) {
  // Such pointers would lead into the memory of a process that has gone.
  if (capture.followsPointers)
    throw std::runtime_error("the kernel follows pointers that are stored in shared memory, so it cannot be replayed");
  if (capture.usesProgramVariables) say("the program's global variables start afresh, so results may differ");
  std::ostream& report = arguments.dump.empty() ? std::cout : std::cerr;
  const cl::Device device = chooseDevice(arguments, capture);
  report << headingOf(capture) << std::flush;
  Replayer replayer(capture, device);
  // The first run may have to make machine code, so it gives the results and the others give the time.
  replayer.run();
  std::vector<std::string> results;
  while (results.size() < capture.memories.size()) results.push_back(replayer.read(results.size()));
  report << format("replayed on {}: {}\n", bench::platformNameOf(device), device.getInfo<CL_DEVICE_NAME>());
  if (arguments.runs > 0) report << format("time: {}\n", timeRuns(replayer, arguments.runs));
  if (!arguments.dump.empty()) dump(arguments, capture, [&](size_t memory) { return results[memory]; });

  if (!hasEnded(capture)) {
    report << "the captured launch never ended, so there are no results to compare with\n";
    return 0;
  }
  bool differs = false;
  for (size_t index = 0; index < capture.arguments.size(); ++index) {
    const Capture::Argument& argument = capture.arguments[index];
    if (argument.kind != Kind::Memory) continue;
    const std::string differences = Elements(capture, argument)
                                        .differences(partOf(*capture.memories[argument.memory].after, argument),
                                                     partOf(results[argument.memory], argument), arguments.tolerance);
    report << format("{}: {}", labelOf(capture, index), differences.empty() ? "same\n" : differences);
    differs |= !differences.empty();
  }
  return differs ? kDiffers : 0;
}

}  // namespace

int runReplay(const ReplayArguments& arguments) try {
  const Capture capture = load(arguments.input);
  if (!arguments.dump.empty()) findArgument(capture, arguments.dump);
  if (arguments.lists) {
    std::cout << headingOf(capture);
    for (size_t index = 0; index < capture.arguments.size(); ++index)
      std::cout << format("{}: {}\n", labelOf(capture, index), describe(capture, capture.arguments[index]));
    return 0;
  }
  if (arguments.from == "replay") return replay(arguments, capture);
  if (arguments.from == "after" && !hasEnded(capture)) throw std::runtime_error("the captured launch never ended");
  dump(arguments, capture, [&](size_t index) {
    return arguments.from == "before" ? capture.memories[index].before : *capture.memories[index].after;
  });
  return 0;
} catch (const std::exception& error) {
  throw Failure(kTrouble, bench::describe(error));
}

}  // namespace cruller::tools
