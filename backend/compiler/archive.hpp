#pragma once
// A little-endian byte encoding. Numbers and arrays of them are stored as they lie in memory; strings and vectors
// follow an 8-byte count; a struct lists its members in `fields`.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cruller::compiler {

template <typename T>
concept PlainBytes = std::has_unique_object_representations_v<T>;

class Writer {
 public:
  template <typename... Values>
  Writer& operator()(const Values&... values) {
    (write(values), ...);
    return *this;
  }
  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  template <PlainBytes T>
  void write(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void write(const std::string& text) {
    write(uint64_t{text.size()});
    bytes_ += text;
  }
  template <typename T>
  void write(const std::vector<T>& values) {
    write(uint64_t{values.size()});
    for (const T& value : values) write(value);
  }
  template <typename T>
  void write(const T& value) {
    T::fields(value, *this);
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  Reader& operator()(Values&... values) {
    (read(values), ...);
    return *this;
  }
  /// Whether every value was there and nothing is left over.
  [[nodiscard]] bool complete() const { return !ranOut_ && rest_.empty(); }

 private:
  std::string_view take(uint64_t count) {
    ranOut_ = ranOut_ || count > rest_.size();
    if (ranOut_) return {};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  uint64_t readCount() {
    uint64_t count = 0;
    read(count);
    return count;
  }
  template <PlainBytes T>
  void read(T& value) {
    if (const std::string_view bytes = take(sizeof value); !ranOut_) std::memcpy(&value, bytes.data(), bytes.size());
  }
  void read(std::string& text) { text = take(readCount()); }
  template <typename T>
  void read(std::vector<T>& values) {
    for (uint64_t left = readCount(); left > 0 && !ranOut_; --left) read(values.emplace_back());
  }
  template <typename T>
  void read(T& value) {
    T::fields(value, *this);
  }

  std::string_view rest_;
  bool ranOut_ = false;
};

}  // namespace cruller::compiler
