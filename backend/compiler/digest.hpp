#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace cruller::compiler {

using Digest = std::array<uint8_t, 16>;

/// A collision-resistant hash of the parts and of where each one ends.
Digest digestOf(std::initializer_list<std::string_view> parts);

inline std::string_view bytesOf(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), digest.size()};
}

}  // namespace cruller::compiler
