#pragma once

#include <optional>
#include <string>

#include "backend/compiler/digest.hpp"

namespace cruller::compiler {

/// Compiled code kept between runs and shared by processes. Any trouble with it is a miss.
namespace disk_cache {

std::optional<std::string> load(const Digest& key);
void store(const Digest& key, std::string_view bytes);

}  // namespace disk_cache
}  // namespace cruller::compiler
