#pragma once
// Any copy, fill, read or write, described as data, with a plain host model of its effect. The benchmarks time these
// and the property tests draw them at random.

#include <optional>
#include <random>

#include "benchmark/case.hpp"
#include "support/numeric.hpp"

namespace cruller::bench {

/// One side of a transfer. Along x everything is in bytes, and array layers lie along z.
struct Place {
  enum class Kind : uint8_t { Buffer, Image, Pageable, Pinned };

  Kind kind = Kind::Buffer;
  Size3 size{};
  Size3 origin{};
  cl_mem_object_type imageType = 0;
  /// The box is packed and starts this far into the memory. Otherwise `size` gives its pitches.
  std::optional<size_t> packedOffset;
  /// How far the host memory that it is, or wraps, lies from a page boundary. A memory object wraps some if this is
  /// set.
  std::optional<size_t> hostSkew;
  size_t rowPadding = 0;  ///< For an image that wraps host memory.

  static Place packed(Kind kind, size_t offset);
  static Place pitched(Kind kind, const Size3& size, const Size3& origin = {});
  static Place image(cl_mem_object_type type, const Size3& size, const Size3& origin = {});
};

struct TransferCase {
  Place destination;
  std::optional<Place> source;  ///< None for a fill.
  Size3 region{};
  size_t elementBytes = 1;  ///< Of a pixel, or of a buffer fill's pattern.
  bool isBlocking = false;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] Bound bound() const;
};

struct RandomLimits {
  uint64_t minBytes;
  uint64_t maxBytes;
  /// Also memory objects that wrap host memory, at any alignment.
  bool wrapsHostMemory;
};
TransferCase randomTransfer(std::mt19937_64& random, const RandomLimits& limits);

/// `verify` compares all of the destination with the model, inside the region and out.
std::unique_ptr<Trial> prepareTransfer(const Target& target, const TransferCase& transfer);

}  // namespace cruller::bench
