#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>

#include "cruller/host/error.hpp"

namespace cruller::host::detail {

inline std::error_code lastFileError() { return {errno, std::generic_category()}; }

inline std::string readFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (char block[4096]; file.read(block, sizeof block).gcount() > 0;) {
    contents.append(block, static_cast<size_t>(file.gcount()));
  }
  if (!file.eof()) fail(CL_INVALID_VALUE, "cannot read ", path.string(), ": ", lastFileError().message());
  return contents;
}

/// A plain file is replaced only once the new one is whole. A link, pipe or device is written through.
inline void writeFile(const std::filesystem::path& path, std::span<const char> contents) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status old = fs::symlink_status(path, ignored);
  const bool replaces = !fs::exists(old) || fs::is_regular_file(old);
  const fs::path draft = replaces ? path.parent_path() / (".cruller-" + std::to_string(std::random_device()())) : path;
  std::ofstream file(draft, std::ios::binary);
  if (fs::is_regular_file(old) && file) fs::permissions(draft, old.permissions(), ignored);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  std::error_code error = file ? std::error_code() : lastFileError();
  if (file && replaces) fs::rename(draft, path, error);
  if (file && !error) return;
  if (replaces) fs::remove(draft, ignored);
  fail(CL_INVALID_VALUE, "cannot write ", path.string(), ": ", error.message());
}

}  // namespace cruller::host::detail
