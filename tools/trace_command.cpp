#include <fstream>
#include <iostream>

#include "support/waiting.hpp"
#include "tools/application.hpp"
#include "tools/chrome_trace.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"
#include "tools/slow_patterns.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {

int runTrace(const CommandLine& command, const std::string& path) {
  requireWritable(path);
  Application application(command, settings::kTrace);
  const uint64_t start = nowNanoseconds();
  const int status = application.run();
  const uint64_t elapsed = nowNanoseconds() - start;

  // Only now, so as not to compete with what is being timed.
  std::ofstream file(path);
  ChromeTrace trace(file, start);
  TimeSummary summary;
  SlowPatterns patterns;
  application.readJournal([&](const records::Process& process, const records::Record& record) {
    if (const auto* call = std::get_if<records::Call>(&record)) {
      trace.add(process, *call);
      summary.add(*call);
    } else if (const auto* activity = std::get_if<records::Activity>(&record)) {
      trace.add(process, *activity);
      summary.add(*activity);
      patterns.add(process.id, *activity);
    }
  });
  trace.finish();
  if (!file.flush()) throw std::system_error(errno, std::generic_category(), "cannot write " + path);

  if (summary.workNanoseconds() == 0) {
    say(format("the application built and ran nothing on Cruller; {}", kWrongPlatformHint));
  } else {
    say(format("the application ran for {}", durationText(elapsed)));
    std::cerr << summary.text();
  }
  for (const std::string& sentence : patterns.found(summary.workNanoseconds())) say("slow: " + sentence);
  say(format("wrote {}, which Perfetto opens", path));
  return status == 0 && application.hadProblems() ? 1 : status;
}

}  // namespace cruller::tools
