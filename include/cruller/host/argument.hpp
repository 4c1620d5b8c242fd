#pragma once

#include <algorithm>
#include <cstdint>
#include <variant>

#include "cruller/host/buffer.hpp"
#include "cruller/host/files.hpp"

namespace cruller::host {

struct ValueDescription {
  size_t bytes = 0;
};
struct LocalDescription {
  size_t bytes = 0;
};
struct BufferDescription {
  size_t bytes = 0;
  cl_mem_flags flags = CL_MEM_READ_WRITE;
};
using Description = std::variant<ValueDescription, LocalDescription, BufferDescription, ImageDescription>;

/// What a kernel can take by value: a number, a vector such as `cl_int4`, or a struct or `std::array` of them.
template <typename T>
concept PlainValue =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_null_pointer_v<T> && !std::is_array_v<T> &&
    !std::ranges::borrowed_range<T> && !std::is_same_v<T, cl::LocalSpaceArg> && !std::is_convertible_v<T, Description>;

/// A kernel argument of any kind. Copies share the contents, so a kernel that was given one sees later updates.
class Argument {
 public:
  /// In the order of `Description`.
  enum class Kind : uint8_t { Value, Local, Buffer, Image };
  /// What a value was made from, to catch an integer that is given for a float.
  enum class Number : uint8_t { Unknown, Integer, Floating };

  template <PlainValue T>
  Argument(const T& value) : held_(newValue(sizeof(T))), number_(numberOf<T>()) {
    update(value);
  }
  Argument(cl::LocalSpaceArg local) : held_(local) {
    detail::require(local.size_ != 0, CL_INVALID_ARG_SIZE, "local memory cannot have 0 bytes");
  }
  Argument(Buffer buffer) : held_(std::move(buffer)) {}
  Argument(Image image) : held_(std::move(image)) {}

  /// Shares an existing buffer or image.
  Argument(const cl::Memory& memory, const Device& device)
      : held_(detail::isImage(detail::typeOf(memory)) ? Held(Image(memory, device)) : Held(Buffer(memory, device))) {}

  /// A new argument, all zeros.
  static Argument create(const Description& description, const Device& device = activeDevice()) {
    Argument made = allocate(description, device);
    made.clear();
    return made;
  }

  /// The same, but a buffer's or image's contents are undefined.
  static Argument allocate(const Description& description, const Device& device = activeDevice()) {
    if (const auto* value = std::get_if<ValueDescription>(&description)) return Argument(newValue(value->bytes));
    if (const auto* local = std::get_if<LocalDescription>(&description)) return cl::Local(local->bytes);
    if (const auto* image = std::get_if<ImageDescription>(&description)) return Image(*image, device);
    const auto& buffer = std::get<BufferDescription>(description);
    return Buffer(buffer.bytes, buffer.flags, device);
  }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(held_.index()); }
  [[nodiscard]] bool conflicts(Number other) const {
    return number_ != Number::Unknown && other != Number::Unknown && number_ != other;
  }
  [[nodiscard]] const Buffer& buffer() const { return as<Buffer>("a buffer"); }
  [[nodiscard]] const Image& image() const { return as<Image>("an image"); }
  /// The buffer or image, or null for the other kinds.
  [[nodiscard]] cl::Memory memory() const {
    if (kind() == Kind::Buffer) return buffer();
    if (kind() == Kind::Image) return image();
    return {};
  }

  [[nodiscard]] Description description() const {
    if (kind() == Kind::Value) return ValueDescription{bytes()};
    if (kind() == Kind::Local) return LocalDescription{bytes()};
    if (kind() == Kind::Buffer) return BufferDescription{bytes(), detail::flagsOf(buffer())};
    return image().description();
  }

  /// An image's are counted packed.
  [[nodiscard]] size_t bytes() const {
    if (kind() == Kind::Value) return value().size();
    if (kind() == Kind::Local) return std::get<cl::LocalSpaceArg>(held_).size_;
    return kind() == Kind::Buffer ? buffer().size() : image().bytes();
  }

  // A value lives on the host, so for one these act at once and return a null event.

  /// Sets the contents to zero. Local memory has none, and stays as it is.
  cl::Event clear(const Sync& sync = blocking()) const {
    if (kind() == Kind::Buffer) return buffer().clear(sync);
    if (kind() == Kind::Image) return image().clear(sync);
    if (kind() == Kind::Value) std::ranges::fill(value(), std::byte{});
    return {};
  }

  /// Replaces all of the contents.
  cl::Event update(const HostSource& source, const Sync& sync = blocking()) const {
    requireContents(source.size());
    if (kind() == Kind::Buffer) return buffer().write(source, 0, sync);
    if (kind() == Kind::Image) return image().write(source, sync);
    std::copy_n(source.data(), source.size(), value().begin());
    return {};
  }

  template <PlainValue T>
  cl::Event update(const T& replacement, const Sync& sync = blocking()) const {
    detail::require(!conflicts(numberOf<T>()), CL_INVALID_ARG_VALUE,
                    "an integer and a floating-point number cannot replace each other");
    return update(HostSource(std::span(&replacement, 1)), sync);
  }

  cl::Event read(const HostTarget& target, const Sync& sync = blocking()) const {
    requireContents(target.size());
    if (kind() == Kind::Buffer) return buffer().read(target, 0, sync);
    if (kind() == Kind::Image) return image().read(target, sync);
    std::ranges::copy(value(), target.data());
    return {};
  }

  template <PlainValue T>
  [[nodiscard]] std::vector<T> read(const WaitList& waitList = {}) const {
    detail::require(bytes() % sizeof(T) == 0, CL_INVALID_VALUE, "the argument's ", bytes(),
                    " bytes are not a whole number of elements of ", sizeof(T));
    std::vector<T> elements(bytes() / sizeof(T));
    read(elements, blocking(waitList));
    return elements;
  }

  /// Writes the contents as raw bytes.
  void dump(const std::filesystem::path& path, const WaitList& waitList = {}) const {
    detail::writeFile(path, read<char>(waitList));
  }

  /// Replaces the contents with a dump.
  void load(const std::filesystem::path& path, const WaitList& waitList = {}) const {
    update(detail::readFile(path), blocking(waitList));
  }

  /// Calls `clSetKernelArg`, and returns its result.
  [[nodiscard]] cl_int setOn(const cl::Kernel& kernel, cl_uint index) const {
    if (kind() == Kind::Value) return clSetKernelArg(kernel(), index, bytes(), value().data());
    if (kind() == Kind::Local) return clSetKernelArg(kernel(), index, bytes(), nullptr);
    return clSetKernelArg(kernel(), index, sizeof(cl_mem), &memory()());
  }

 private:
  using Value = std::shared_ptr<std::vector<std::byte>>;
  using Held = std::variant<Value, cl::LocalSpaceArg, Buffer, Image>;

  explicit Argument(Value value) : held_(std::move(value)) {}

  template <typename T>
  static Number numberOf() {
    return std::is_floating_point_v<T> ? Number::Floating : std::is_integral_v<T> ? Number::Integer : Number::Unknown;
  }

  static Value newValue(size_t bytes) {
    detail::require(bytes != 0, CL_INVALID_ARG_SIZE, "a value cannot have 0 bytes");
    return std::make_shared<std::vector<std::byte>>(bytes);
  }

  template <typename T>
  const T& as(const char* name) const {
    detail::require(std::holds_alternative<T>(held_), CL_INVALID_OPERATION, "the argument is not ", name);
    return std::get<T>(held_);
  }

  [[nodiscard]] std::vector<std::byte>& value() const { return *std::get<Value>(held_); }

  void requireContents(size_t given) const {
    detail::require(kind() != Kind::Local, CL_INVALID_OPERATION, "local memory has no contents outside a kernel");
    detail::require(given == bytes(), CL_INVALID_VALUE, "the argument has ", bytes(), " bytes, not ", given);
  }

  Held held_;
  Number number_ = Number::Unknown;
};

}  // namespace cruller::host
