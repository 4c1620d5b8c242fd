#pragma once
// One launch of a kernel, with all that it takes to run it again. docs/capture-format.md specifies the file.

#include <optional>
#include <string>
#include <vector>

#include "support/numeric.hpp"

namespace cruller::records {

struct Capture {
  /// The input of one compilation. Several are linked.
  struct Unit {
    enum class Kind : uint8_t { Source, Spirv, Binary };
    struct Constant {
      uint32_t id = 0;
      uint64_t value = 0;
    };
    Kind kind = Kind::Source;
    std::string contents;
    std::string options;
    std::vector<Constant> constants;
  };

  /// Its pixels are packed, and array layers are slices. The other numbers are OpenCL's.
  struct Image {
    uint32_t type = 0;
    uint32_t channelOrder = 0;
    uint32_t channelType = 0;
    uint32_t pixelBytes = 0;
    Size3 size{};
  };

  /// Arguments that overlap share one of these.
  struct Memory {
    std::string before;
    std::optional<std::string> after;  ///< Nothing if the launch never ended.
    std::optional<Image> image;
    bool isShared = false;  ///< Shared virtual memory.
  };

  struct Sampler {
    bool isNormalized = false;
    uint32_t addressing = 0;
    uint32_t filter = 0;
  };

  struct Argument {
    enum class Kind : uint8_t { Value, Memory, Null, Local, Sampler };
    Kind kind = Kind::Value;
    std::string name;
    std::string type;
    std::string value;    ///< For Value.
    uint64_t memory = 0;  ///< For Memory: an index, and the place in it.
    uint64_t offset = 0;
    uint64_t bytes = 0;  ///< For Memory and Local.
    Sampler sampler;
  };

  std::string kernel;
  std::string device;
  std::vector<size_t> globalOffset;  ///< One number for each dimension.
  std::vector<size_t> globalSize;
  std::vector<size_t> localSize;  ///< Empty if any will do.
  std::vector<Unit> units;
  std::vector<Memory> memories;
  std::vector<Argument> arguments;
  /// State that the launch may have used, and that is not here.
  bool usesProgramVariables = false;
  bool followsPointers = false;
};

/// Under `cruller capture`, the driver leaves the capture in the journal's folder by this name.
inline constexpr const char* kCaptureFileName = "launch.capture";

inline constexpr std::string_view kCaptureMagic("CRULCAP\0", 8);

std::string encodeCapture(const Capture& capture);

/// Throws std::runtime_error, with a reason that reads on from "FILE: ". What it returns is consistent.
Capture decodeCapture(std::string_view bytes);

}  // namespace cruller::records
