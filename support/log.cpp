#include "support/log.hpp"

#include <cstdio>

#include "support/settings.hpp"

namespace cruller {

bool logs(LogLevel level) {
  static const LogLevel chosen = [] {
    const std::string_view name = settings::kLog.text();
    if (name == "debug") return LogLevel::Debug;
    return name == "error" ? LogLevel::Error : LogLevel::Off;
  }();
  return level <= chosen;
}

void writeLog(std::string_view line) { std::fputs(format("cruller: {}\n", line).c_str(), stderr); }

}  // namespace cruller
