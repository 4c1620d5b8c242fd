#pragma once

#include <cstring>

#include "src/api/entry.hpp"

namespace cruller::api {

/// Writes the answer to a clGet*Info query.
class Info {
 public:
  Info(size_t capacity, void* destination, size_t* size)
      : capacity_(capacity), destination_(destination), size_(size) {}

  /// The type is spelled out at each use, since it is part of the API.
  template <typename T>
  void value(std::type_identity_t<T> answer) const {
    bytes(&answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): handles are answers too.
  }
  void flag(bool answer) const { value<cl_bool>(answer ? CL_TRUE : CL_FALSE); }
  void text(const std::string& answer) const { bytes(answer.c_str(), answer.size() + 1); }

  template <typename Range>
  void list(const Range& answers) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    bytes(std::data(answers), std::size(answers) * sizeof(typename Range::value_type));
  }

  void names(const std::vector<cl_name_version>& entries) const {
    std::vector<std::string_view> words;
    words.reserve(entries.size());
    for (const cl_name_version& entry : entries) words.emplace_back(entry.name);
    text(join(words, " "));
  }

  /// Checks the size, and returns where an answer of that size goes; null if only the size is wanted.
  [[nodiscard]] void* reserve(size_t size) const {
    require(destination_ == nullptr || capacity_ >= size, CL_INVALID_VALUE,
            "the answer takes {} bytes, but there is room for {}", size, capacity_);
    if (size_ != nullptr) *size_ = size;
    return destination_;
  }

  void bytes(const void* answer, size_t size) const {
    if (void* destination = reserve(size); destination != nullptr && size > 0) std::memcpy(destination, answer, size);
  }

  [[noreturn]] static void unknown(cl_uint query) {
    fail(CL_INVALID_VALUE, "{:#x} is not a query that this call answers", query);
  }

 private:
  size_t capacity_;
  void* destination_;
  size_t* size_;
};

/// Answers a call that fills an array and gives the number of entries.
template <typename Entry, typename Range>
void writeEntries(const Range& entries, cl_uint capacity, Entry* destination, cl_uint* count) {
  require(destination == nullptr || capacity > 0, CL_INVALID_VALUE,
          "there is an array for the result, but its length is zero");
  if (destination != nullptr) std::copy_n(entries.begin(), std::min<size_t>(capacity, entries.size()), destination);
  if (count != nullptr) *count = entries.size();
}

template <typename Pointers>
std::vector<cl_device_id> handlesOf(const Pointers& devices) {
  std::vector<cl_device_id> handles;
  handles.reserve(devices.size());
  for (const auto& device : devices) handles.push_back(&*device);
  return handles;
}

}  // namespace cruller::api
