#include "tools/elements.hpp"

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>

#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

constexpr size_t kDifferencesShown = 5;
constexpr size_t kMaxTypeLetters = 256;

std::string_view scalarOfChannel(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8: return "char";
    case CL_UNORM_INT8:
    case CL_UNSIGNED_INT8: return "uchar";
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16: return "short";
    case CL_UNORM_INT16:
    case CL_UNSIGNED_INT16: return "ushort";
    case CL_SIGNED_INT32: return "int";
    case CL_UNSIGNED_INT32: return "uint";
    case CL_HALF_FLOAT: return "half";
    case CL_FLOAT: return "float";
    default: return "";
  }
}

template <typename T>
T load(const char* place) {
  T value{};
  std::memcpy(&value, place, sizeof value);
  return value;
}

}  // namespace

Elements::Scalar Elements::scalarNamed(std::string_view name) {
  using enum Kind;
  static constexpr std::array<Scalar, 11> kScalars{{{"char", Signed, 1},
                                                    {"uchar", Unsigned, 1},
                                                    {"short", Signed, 2},
                                                    {"ushort", Unsigned, 2},
                                                    {"int", Signed, 4},
                                                    {"uint", Unsigned, 4},
                                                    {"long", Signed, 8},
                                                    {"ulong", Unsigned, 8},
                                                    {"half", Real, 2},
                                                    {"float", Real, 4},
                                                    {"double", Real, 8}}};
  const auto* scalar = std::ranges::find(kScalars, name, &Scalar::name);
  return scalar != kScalars.end() ? *scalar : Scalar{"byte", Unsigned, 1};
}

Elements::Elements(const records::Capture& capture, const records::Capture::Argument& argument) {
  static const std::regex kClangVector(R"( __attribute__\(\(ext_vector_type\((\d+)\)\)\))");
  static const std::regex kNumbers(R"(([a-z]+)(2|3|4|8|16)?\*?)");
  typeName_ = std::regex_replace(argument.type.substr(0, kMaxTypeLetters), kClangVector, "$1");
  std::smatch parts;
  scalar_ = scalarNamed(std::regex_match(typeName_, parts, kNumbers) ? parts[1].str() : "");
  if (scalar_.name != "byte" && parts[2].matched) lanes_ = std::stoul(parts[2]);
  stride_ = lanes_ == 3 ? 4 : lanes_;
  if (argument.kind != records::Capture::Argument::Kind::Memory) return;
  if (const auto& image = capture.memories[argument.memory].image) {
    scalar_ = scalarNamed(scalarOfChannel(image->channelType));
    stride_ = lanes_ = std::max<size_t>(1, image->pixelBytes / scalar_.bytes);
    imageSize_ = image->size;
  }
}

/// A long double holds any of them exactly.
long double Elements::valueAt(std::string_view bytes, size_t index) const {
  const char* place = &bytes[index * scalar_.bytes];
  if (scalar_.kind == Kind::Real) {
    if (scalar_.bytes == sizeof(cl_half)) return cl_half_to_float(load<cl_half>(place));
    return scalar_.bytes == sizeof(float) ? load<float>(place) : load<double>(place);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, place, scalar_.bytes);
  if (scalar_.kind == Kind::Unsigned) return bits;
  const size_t spare = 64 - (8 * scalar_.bytes);
  return static_cast<int64_t>(bits << spare) >> spare;
}

std::string Elements::textAt(std::string_view bytes, size_t index) const {
  const long double value = valueAt(bytes, index);
  if (scalar_.kind == Kind::Signed) return std::to_string(static_cast<int64_t>(value));
  if (scalar_.kind == Kind::Unsigned) return std::to_string(static_cast<uint64_t>(value));
  // The shortest form of 100000 would be 1e+05.
  if (std::abs(value) < 1e9 && value == std::trunc(value)) return format("{:.0f}", static_cast<double>(value));
  return scalar_.bytes == sizeof(double) ? format("{}", static_cast<double>(value))
                                         : format("{}", static_cast<float>(value));
}

std::string Elements::positionOf(size_t index) const {
  const size_t element = index / stride_;
  if (!imageSize_) return lanes_ == 1 ? format("[{}]", element) : format("[{}].s{:x}", element, index % stride_);
  const auto [width, height, depth] = *imageSize_;
  return format("({}, {}, {}) channel {}", element % width, element / width % height, element / width / height,
                index % stride_);
}

std::string Elements::text(std::string_view bytes) const {
  std::string text;
  for (size_t index = 0; index < bytes.size() / scalar_.bytes; ++index) {
    const size_t lane = index % stride_;
    if (lane < lanes_) text += textAt(bytes, index) + (lane + 1 == lanes_ ? '\n' : ' ');
  }
  return text;
}

std::string Elements::differences(std::string_view captured, std::string_view replayed, double tolerance) const {
  if (captured == replayed) return "";
  std::string shown;
  uint64_t compared = 0;
  uint64_t differing = 0;
  long double widest = -1;
  size_t widestAt = 0;
  const size_t count = captured.size() / scalar_.bytes;
  for (size_t index = 0; index < count; ++index) {
    if (index % stride_ >= lanes_) continue;
    ++compared;
    const long double then = valueAt(captured, index);
    const long double now = valueAt(replayed, index);
    const bool areFinite = std::isfinite(then) && std::isfinite(now);
    const long double gap = areFinite ? std::abs(now - then) : INFINITY;
    const bool isClose = scalar_.kind == Kind::Real && areFinite && gap <= tolerance * std::max(1.0L, std::abs(then));
    if (then == now || isClose || (std::isnan(then) && std::isnan(now))) continue;
    if (gap > widest) std::tie(widest, widestAt) = std::tie(gap, index);
    if (++differing <= kDifferencesShown) {
      shown += format("    {}: captured {}, replayed {}\n", positionOf(index), textAt(captured, index),
                      textAt(replayed, index));
    }
  }
  if (differing == 0) {
    const size_t whole = count * scalar_.bytes;
    return captured.substr(whole) == replayed.substr(whole)
               ? ""
               : format("differs in the bytes after its last {}\n", scalar_.name);
  }
  return format("differs in {} of {}, by up to {:.3g} at {}\n{}", differing, counted(compared, scalar_.name),
                static_cast<double>(widest), positionOf(widestAt), shown);
}

}  // namespace cruller::tools
