#pragma once
// A SPIR-V module as a list of instructions.

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

namespace cruller::compiler::spirv {

using Id = uint32_t;

struct Instruction {
  spv::Op opcode;
  Id type;    ///< Zero if it has none.
  Id result;  ///< Zero if it has none.
  /// What follows the type and the result.
  std::vector<uint32_t> words;

  /// Throws CompileError if there is no such word.
  [[nodiscard]] uint32_t operator[](size_t index) const;
  [[nodiscard]] std::span<const uint32_t> from(size_t index) const {
    return std::span(words).subspan(std::min(index, words.size()));
  }
  [[nodiscard]] std::string text(size_t index) const;
};

/// Validates the module, and checks that it needs no more than the devices have. Throws CompileError.
std::vector<Instruction> parse(std::string_view bytes);

std::span<const spv::Capability> supportedCapabilities();
std::span<const char* const> supportedExtensions();
inline constexpr const char* kInstructionSet = "OpenCL.std";
inline constexpr unsigned kNewestMinorVersion = 4;

/// The size in bytes of each specialisation constant, by its SpecId.
std::map<uint32_t, size_t> specializationSizes(std::span<const Instruction> module);

}  // namespace cruller::compiler::spirv
