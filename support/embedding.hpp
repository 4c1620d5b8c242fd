#pragma once

#include <string_view>

/// Defines `std::string_view name()`, which returns the file that cmake/Embed.cmake stored under that symbol.
#define CRULLER_EMBEDDED_FILE(name)                   \
  extern "C" const char name##_begin[], name##_end[]; \
  inline std::string_view name() { return {name##_begin, name##_end}; }
