#pragma once

#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <vector>

namespace cruller {

// Out of line, so that only one file instantiates the formatting code.
std::string formatArguments(std::string_view pattern, std::format_args arguments);

/// An object, so that an argument from the standard library does not bring in std::format as a rival.
inline constexpr struct Format {
  template <typename... Args>
  static std::string operator()(std::format_string<const Args&...> pattern, const Args&... arguments) {
    return formatArguments(pattern.get(), std::make_format_args(arguments...));
  }
} format;

/// "1 kernel", "2 kernels".
std::string counted(uint64_t count, std::string_view noun);
/// "1.5 MiB".
std::string sizeText(uint64_t bytes);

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
