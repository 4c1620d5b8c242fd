#include "tools/wording.hpp"

#include <algorithm>
#include <iostream>

#include "support/numeric.hpp"

namespace cruller::tools {

void say(std::string_view line) { std::cerr << format("cruller: {}\n", printable(line)); }

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return safe;
}

std::string counted(uint64_t count, std::string_view noun) {
  const bool hisses = noun.ends_with('s') || noun.ends_with("ch");
  return format("{} {}{}", count, noun, count == 1 ? "" : hisses ? "es" : "s");
}

std::string durationText(uint64_t nanoseconds) {
  const auto time = static_cast<double>(nanoseconds);
  if (time >= 1e9) return format("{:.2f} s", time / 1e9);
  return time >= 1e6 ? format("{:.2f} ms", time / 1e6) : format("{:.1f} us", time / 1e3);
}

std::string sizeText(uint64_t bytes) {
  for (const auto& [unit, name] : {std::pair(kGiB, "GiB"), std::pair(kMiB, "MiB"), std::pair(kKiB, "KiB")}) {
    if (bytes >= unit) return format("{:.4g} {}", static_cast<double>(bytes) / static_cast<double>(unit), name);
  }
  return counted(bytes, "byte");
}

std::string extentText(std::span<const size_t> extent) {
  while (extent.size() > 1 && extent.back() == 1) extent = extent.first(extent.size() - 1);
  std::vector<std::string> sizes;
  for (const size_t size : extent) sizes.push_back(std::to_string(size));
  return join(sizes, "x");
}

}  // namespace cruller::tools
