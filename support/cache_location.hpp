#pragma once
// Where the kernel cache is, for the driver and for the command that checks it.

#include <cstdlib>
#include <filesystem>

#include "support/numeric.hpp"
#include "support/settings.hpp"

namespace cruller::cache_location {

/// What the name of each entry starts with. The folder may hold other files.
inline constexpr std::string_view kPrefix = "cruller-";

inline uint64_t limitBytes() { return (Saturating(settings::kCacheMib.number().value_or(1024)) * kMiB).value(); }

/// Empty when there is no cache.
inline std::filesystem::path folder() {
  if (limitBytes() == 0) return {};
  if (const std::string_view chosen = settings::kCacheDir.text(); !chosen.empty()) return chosen;
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "cruller"), std::pair("HOME", ".cache/cruller")}) {
    const char* root = secure_getenv(variable);
    if (root != nullptr && root[0] == '/') return std::filesystem::path(root) / below;
  }
  return {};
}

}  // namespace cruller::cache_location
