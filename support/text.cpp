#include "support/text.hpp"

#include <algorithm>

#include "support/numeric.hpp"

namespace cruller {

std::string formatArguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t length = std::min(text.find(separator), text.size());
    if (length > 0) parts.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return parts;
}

std::string counted(uint64_t count, std::string_view noun) {
  const bool hisses = noun.ends_with('s') || noun.ends_with("ch");
  return format("{} {}{}", count, noun, count == 1 ? "" : hisses ? "es" : "s");
}

std::string sizeText(uint64_t bytes) {
  for (const auto& [unit, name] : {std::pair(kGiB, "GiB"), std::pair(kMiB, "MiB"), std::pair(kKiB, "KiB")}) {
    if (bytes >= unit) return format("{:.4g} {}", static_cast<double>(bytes) / static_cast<double>(unit), name);
  }
  return counted(bytes, "byte");
}

}  // namespace cruller
