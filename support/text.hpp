#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace cruller {

// Out of line, so that only one file instantiates fmt's formatting code.
std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
std::string format(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return formatArguments(pattern, fmt::make_format_args(arguments...));
}

/// The non-empty parts of `text` between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

inline std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string joined;
  std::string_view pending;
  for (const auto& part : parts) {
    joined.append(pending).append(part);
    pending = separator;
  }
  return joined;
}

}  // namespace cruller
