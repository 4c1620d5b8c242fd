#pragma once
// The container behind CL_PROGRAM_BINARIES. docs/program-binaries.md specifies it.

#include "backend/compiler/module.hpp"

namespace cruller::compiler {

enum class BinaryKind : uint8_t { Object = 1, Library = 2, Executable = 3 };

struct ProgramBinary {
  BinaryKind kind = BinaryKind::Executable;
  BuildResult contents;  ///< Its log says why a binary could not be read.
};

std::string writeProgramBinary(const Module& module, BinaryKind kind);
ProgramBinary readProgramBinary(std::string_view bytes);

}  // namespace cruller::compiler
