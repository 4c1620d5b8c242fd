#pragma once

#include <string>
#include <vector>

#include "support/numeric.hpp"

namespace cruller::compiler {

enum class ImageKind : uint8_t { None, Line, LineBuffer, LineArray, Plane, PlaneArray, Volume };

struct ArgumentInfo {
  enum class Kind : uint8_t { Value, Global, Constant, Local, Image, Sampler };
  enum class Access : uint8_t { None, ReadOnly, WriteOnly, ReadWrite };

  Kind kind = Kind::Value;
  Access access = Access::None;
  ImageKind image = ImageKind::None;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  /// Its place in the argument block. A pointer is an address there; local memory is a 4-byte offset.
  uint32_t offset = 0;
  uint32_t bytes = 0;
  std::string name;
  std::string typeName;
  std::string baseTypeName;  ///< With typedefs resolved.

  static void fields(auto& self, auto& archive) {
    archive(self.kind, self.access, self.image, self.isConst, self.isRestrict, self.isVolatile, self.offset, self.bytes,
            self.name, self.typeName, self.baseTypeName);
  }
};

/// Blocks of local and private memory start at a multiple of this, the alignment of `long16`.
inline constexpr size_t kBlockAlignment = 128;
/// CUDA takes 32 KiB of parameters, and its back end adds a few of its own.
inline constexpr size_t kMaxArgumentBlockBytes = 32000;

struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgumentInfo> arguments;
  uint32_t argumentBlockBytes = 0;
  /// Where check_abi.h's part of the block starts. Zero unless the kernel is compiled with bounds checks.
  uint32_t checkOffset = 0;
  Size3 requiredGroupSize{};  ///< Zeros when any size will do.
  /// Only SPIR-V can ask for these. Zero when any will do.
  uint64_t requiredSubGroupSize = 0;
  uint64_t requiredSubGroupCount = 0;
  /// For the kernel's own `local` variables, which come first in its block of local memory.
  uint64_t localMemoryBytes = 0;
  uint64_t privateMemoryBytes = 0;
  /// Whether the application may ask for names and types. Error messages use them in any case.
  bool describesArguments = false;
  bool needsUniformGroups = true;
  /// Whether a work-item can tell how the range is divided into work-groups.
  bool observesGroups = false;
  bool usesSubGroups = false;
  bool usesCollectives = false;
  bool usesPrintf = false;

  static void fields(auto& self, auto& archive) {
    archive(self.name, self.attributes, self.arguments, self.argumentBlockBytes, self.checkOffset,
            self.requiredGroupSize, self.requiredSubGroupSize, self.requiredSubGroupCount, self.localMemoryBytes,
            self.privateMemoryBytes, self.describesArguments, self.needsUniformGroups, self.observesGroups,
            self.usesSubGroups, self.usesCollectives, self.usesPrintf);
  }
};

}  // namespace cruller::compiler
