#include <sys/stat.h>
#include <unistd.h>

#include "support/cache_location.hpp"
#include "tools/doctor/checks.hpp"

namespace cruller::tools::doctor {
namespace {

namespace fs = std::filesystem;

/// Why the driver could store nothing in the folder, which it makes if need be. Empty if it could.
std::string obstacleTo(const fs::path& folder) {
  std::error_code error;
  fs::path nearest = fs::absolute(folder, error);
  while (!fs::exists(nearest, error) && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (!fs::is_directory(nearest, error)) return nearest.string() + " is not a folder";
  if (access(nearest.c_str(), R_OK | W_OK | X_OK) != 0)
    return format("{}: {}", nearest.string(), std::generic_category().message(errno));
  return fs::space(nearest, error).available < kMiB ? "its file system is full" : "";
}

}  // namespace

void checkCache(Report& report) {
  report.section("Kernel cache");
  constexpr std::string_view kCost = "so every run compiles its kernels again";
  if (cache_location::limitBytes() == 0)
    return report.note(format("it is turned off, {}", kCost), format("unset {}", settings::kCacheMib.name));
  const std::string moveIt = format("set {} to a folder of your own", settings::kCacheDir.name);
  const fs::path folder = cache_location::folder();
  if (folder.empty()) return report.problem(format("there is no home folder to keep it in, {}", kCost), moveIt);
  if (const std::string obstacle = obstacleTo(folder); !obstacle.empty())
    return report.problem(format("{} cannot be written, {}\n{}", folder.string(), kCost, obstacle), moveIt);

  unsigned entries = 0;
  unsigned foreign = 0;
  uint64_t bytes = 0;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    struct stat status{};
    if (!file.filename().native().starts_with(cache_location::kPrefix) || lstat(file.c_str(), &status) != 0) continue;
    ++entries;
    foreign += status.st_uid != geteuid() ? 1 : 0;
    bytes += status.st_size;
  }
  report.ok(format("{} holds {} entr{}, {:.1f} of {} MiB", folder.string(), entries, entries == 1 ? "y" : "ies",
                   static_cast<double>(bytes) / kMiB, cache_location::limitBytes() / kMiB));
  if (foreign > 0)
    report.note(format("entries that belong to another user ({} here) are never loaded", foreign), moveIt);
}

}  // namespace cruller::tools::doctor
