#include "backend/compiler/disk_cache.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "support/cache_location.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace cruller::compiler::disk_cache {
namespace {

namespace fs = std::filesystem;
using namespace cache_location;

constexpr uint64_t kBlock = 4 * kKiB;
// Pruning lists the whole folder, so it runs only after this share of the limit has been written.
constexpr uint64_t kPruneShare = 8;

std::string fileName(const Digest& key) {
  std::string name(kPrefix);
  for (const unsigned byte : key) name += format("{:02x}", byte);
  return name;
}

bool createPrivateFolder(const fs::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST) return true;
  return errno == ENOENT && path.has_parent_path() && createPrivateFolder(path.parent_path()) &&
         (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST);
}

/// Removes the entries used longest ago, and what killed writers left, until `keepBytes` remain.
void prune(const fs::path& root, uint64_t keepBytes) {
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(root, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    struct stat status{};
    if (file->path().filename().native().starts_with(kPrefix) && lstat(file->path().c_str(), &status) == 0) {
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, roundUp(status.st_size, kBlock), *file});
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > keepBytes) unlink(entry.path.c_str());
  }
}

/// The tally file grows by a byte for each block that any process stores.
void account(const fs::path& root, uint64_t bytes) {
  const File tally(open((root / "tally").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600));
  const uint64_t slack = limitBytes() / kPruneShare;
  const bool counted = tally.append(std::string(divideUp(bytes, kBlock), '.'));
  if (!counted || static_cast<uint64_t>(lseek(tally.descriptor(), 0, SEEK_END)) * kBlock >= slack) {
    std::ignore = ftruncate(tally.descriptor(), 0);
    prune(root, limitBytes() - slack);
  }
}

}  // namespace

std::optional<std::string> load(const Digest& key) {
  const fs::path root = folder();
  if (root.empty()) return std::nullopt;
  const File file(open((root / fileName(key)).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  // Entries are run as code, so they must come from this user alone.
  if (fstat(file.descriptor(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 || status.st_size < static_cast<off_t>(sizeof(Digest)) ||
      static_cast<uint64_t>(status.st_size) > limitBytes()) {
    return std::nullopt;
  }
  std::string bytes(status.st_size, '\0');
  if (read(file.descriptor(), bytes.data(), bytes.size()) != status.st_size) return std::nullopt;
  const std::string checksum = bytes.substr(bytes.size() - sizeof(Digest));
  bytes.resize(bytes.size() - sizeof(Digest));
  if (checksum != bytesOf(digestOf({bytesOf(key), bytes}))) return std::nullopt;
  futimens(file.descriptor(), nullptr);
  return bytes;
}

void store(const Digest& key, std::string_view bytes) {
  const fs::path root = folder();
  const uint64_t fileBytes = bytes.size() + sizeof(Digest);
  // Writing past a file size limit would raise SIGXFSZ in the application.
  rlimit sizeLimit{};
  getrlimit(RLIMIT_FSIZE, &sizeLimit);
  if (root.empty() || std::max(fileBytes, limitBytes() / kBlock) > sizeLimit.rlim_cur || !createPrivateFolder(root)) {
    return;
  }
  const fs::path path = root / fileName(key);
  std::string draft = path.native() + ".XXXXXX";
  const File file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return;
  if (file.append(bytes) && file.append(bytesOf(digestOf({bytesOf(key), bytes}))) &&
      rename(draft.c_str(), path.c_str()) == 0) {
    account(root, fileBytes);
  } else {
    unlink(draft.c_str());
  }
}

}  // namespace cruller::compiler::disk_cache
