#include "support/whole_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace cruller {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

void check(bool succeeded, const char* verb, const std::string& path) {
  const int reason = errno;
  if (!succeeded) throw std::system_error(reason, std::generic_category(), std::string("cannot ") + verb + " " + path);
}

}  // namespace

std::string readFile(const std::string& path, size_t limit) {
  const File file(std::fopen(path.c_str(), "re"), std::fclose);
  check(file != nullptr, "read", path);
  std::string bytes;
  std::array<char, 65536> block{};
  while (const size_t count = std::fread(block.data(), 1, std::min(block.size(), limit - bytes.size()), file.get()))
    bytes.append(block.data(), count);
  check(std::ferror(file.get()) == 0, "read", path);
  return bytes;
}

void writeFile(const std::string& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "we"), std::fclose);
  check(file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0,
        "write", path);
}

}  // namespace cruller
