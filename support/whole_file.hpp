#pragma once
// These throw std::system_error, naming the file.

#include <cstdint>
#include <string>
#include <string_view>

namespace cruller {

/// All of the file, or its first `limit` bytes.
std::string readFile(const std::string& path, size_t limit = SIZE_MAX);

void writeFile(const std::string& path, std::string_view bytes);

}  // namespace cruller
