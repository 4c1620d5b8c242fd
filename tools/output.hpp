#pragma once

#include <string>

namespace cruller::tools {

/// Throws if the file could not be written, without touching it. It spares the user a long run with nothing to show.
void requireWritable(const std::string& path);

/// To the standard output if the path is empty or "-".
void writeOutput(const std::string& path, std::string_view bytes);

}  // namespace cruller::tools
