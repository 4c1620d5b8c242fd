#include <set>

#include "records/capture.hpp"
#include "support/whole_file.hpp"
#include "tools/application.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

std::string whyNothingCame(const CaptureArguments& arguments, const std::set<std::string>& kernels) {
  if (kernels.empty()) return format("the application ran no kernel on Cruller; {}", kWrongPlatformHint);
  if (kernels.contains(arguments.kernel))
    return format("no process came to launch {} of kernel '{}'", arguments.launch, arguments.kernel);
  return format("the application never launched a kernel named '{}', only {}", arguments.kernel, join(kernels, ", "));
}

}  // namespace

int runCapture(const CommandLine& command, const CaptureArguments& arguments) {
  const std::string path = arguments.output.empty() ? arguments.kernel + ".capture" : arguments.output;
  requireWritable(path);
  Application application(command, settings::kCapture);
  Application::set(settings::kCaptureKernel, arguments.kernel);
  Application::set(settings::kCaptureLaunch, std::to_string(arguments.launch));
  const int status = application.run();

  std::set<std::string> kernels;
  application.readJournal([&](const records::Process&, const records::Record& record) {
    if (const auto* kernel = std::get_if<records::KernelSeen>(&record)) kernels.insert(kernel->name);
  });
  const std::filesystem::path captured = application.folder() / records::kCaptureFileName;
  if (exists(captured)) {
    const std::string bytes = readFile(captured);
    writeFile(path, bytes);
    say(format("saved launch {} of kernel '{}' in {} ({})", arguments.launch, arguments.kernel, path,
               sizeText(bytes.size())));
  } else if (!application.hadProblems()) {
    say("nothing was captured: " + whyNothingCame(arguments, kernels));
  }
  return status == 0 && (!exists(captured) || application.hadProblems()) ? 1 : status;
}

}  // namespace cruller::tools
