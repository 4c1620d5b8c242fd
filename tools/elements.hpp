#pragma once

#include "records/capture.hpp"

namespace cruller::tools {

/// The bytes of a captured argument as the numbers that they are. What has no known type counts as bytes.
class Elements {
 public:
  Elements(const records::Capture& capture, const records::Capture::Argument& argument);

  /// The argument's type as OpenCL C writes it.
  [[nodiscard]] const std::string& typeName() const { return typeName_; }
  /// Every element, a vector or a pixel to a line.
  [[nodiscard]] std::string text(std::string_view bytes) const;

  /// Says where the two differ, in a few lines. Empty if they do not. Floating-point numbers agree if they are both
  /// NaN, or no further apart than `tolerance` times the larger of 1 and the captured one's magnitude.
  [[nodiscard]] std::string differences(std::string_view captured, std::string_view replayed, double tolerance) const;

 private:
  enum class Kind : uint8_t { Signed, Unsigned, Real };
  struct Scalar {
    std::string_view name;
    Kind kind;
    size_t bytes;
  };
  static Scalar scalarNamed(std::string_view name);

  [[nodiscard]] long double valueAt(std::string_view bytes, size_t index) const;
  [[nodiscard]] std::string textAt(std::string_view bytes, size_t index) const;
  [[nodiscard]] std::string positionOf(size_t index) const;

  std::string typeName_;
  Scalar scalar_;
  size_t lanes_ = 1;
  size_t stride_ = 1;  ///< A vector of three has room for four.
  std::optional<Size3> imageSize_;
};

}  // namespace cruller::tools
