#pragma once
// A kernel launch described as data.

#include <variant>

#include "benchmark/case.hpp"
#include "support/numeric.hpp"

namespace cruller::bench {

enum class Element : uint8_t { Byte, Word, Float };

/// A buffer or image. Floats start between 0 and 1, and words below `bound` if that is set.
struct Data {
  enum class Role : uint8_t { Input, Output, Both };
  enum class Home : uint8_t { Own, Buffer, SharedMemory };

  Role role;
  Element element;
  size_t count;
  uint32_t bound = 0;
  /// Set for an image, whose pixels are four bytes or one float.
  Size3 imageSize{};
  cl_channel_order order = CL_RGBA;
  Home home = Home::Own;
};

using KernelArgument = std::variant<Data, cl::LocalSpaceArg, int, float>;

struct KernelCase {
  std::string name;  ///< The first word is the kernel's.
  cl::NDRange global;
  cl::NDRange local;
  std::vector<KernelArgument> arguments;
  /// Floats may differ from the reference by this share of the largest of them, and integers by this much.
  double tolerance = 1e-4;
  /// The share of the results that may differ by more, where rounding decides a branch.
  double strays = 0;
};

/// Launches on every target are checked against one reference: the same kernel, built with -cl-opt-disable, on the
/// first target to ask. With `spirv`, only the reference comes from the source.
Case makeKernelCase(const KernelCase& launch, std::string_view source, const std::string& options = "",
                    std::string_view spirv = {});

/// The source that the kernel and build suites share.
std::string_view applicationKernels();
std::string_view heldOutKernels();
std::string_view featureKernels();
std::string_view hashInSpirv();

}  // namespace cruller::bench
