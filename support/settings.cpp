#include "support/settings.hpp"

#include <charconv>
#include <cstdlib>

namespace cruller {

std::string_view Setting::text() const {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::optional<uint64_t> Setting::number() const {
  const std::string_view digits = text();
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return value;
}

}  // namespace cruller
