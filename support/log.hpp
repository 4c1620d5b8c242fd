#pragma once

#include "support/text.hpp"

namespace cruller {

enum class LogLevel : uint8_t { Off, Error, Debug };

bool logs(LogLevel level);
void writeLog(std::string_view line);

template <typename... Args>
void log(LogLevel level, std::format_string<const Args&...> pattern, const Args&... arguments) {
  if (logs(level)) writeLog(cruller::format(pattern, arguments...));
}

}  // namespace cruller
