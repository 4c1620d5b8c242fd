#pragma once
// The layout of the builtin library, which pack_builtins.cpp writes and builtin_library.cpp reads: the number of
// entries in 4 bytes, the entries sorted by key, then the bytes that they point to.
//
// A key is "set:signature". A piece is a small bitcode module with all the overloads of one name, each called by its
// key, so that a build loads only what it uses.

#include <cstdint>
#include <string_view>

namespace cruller::compiler {

struct PackEntry {
  uint32_t keyOffset;
  uint32_t keyBytes;
  uint32_t pieceOffset;
  uint32_t pieceBytes;
};

inline constexpr std::string_view kCommonSet = "common";
inline constexpr std::string_view kLibclcSet = "libclc";

}  // namespace cruller::compiler
