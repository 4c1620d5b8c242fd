#pragma once

#include <cstring>
#include <span>

#include "backend/abi.h"
#include "backend/compiler/kernel_info.hpp"
#include "support/recycling.hpp"

namespace cruller::compiler {

/// The bytes that a kernel is launched with, as abi.h describes them. They are aligned to 16, as operator new
/// gives them.
class ArgumentBlock {
 public:
  explicit ArgumentBlock(const KernelInfo& kernel) : bytes_(kernel.argumentBlockBytes) {}
  explicit ArgumentBlock(std::span<const std::byte> bytes) : bytes_(bytes.begin(), bytes.end()) {}

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  abi::LaunchHeader& header() { return *reinterpret_cast<abi::LaunchHeader*>(bytes_.data()); }

  std::span<std::byte> from(size_t offset) { return std::span(bytes_).subspan(offset); }

  void set(const ArgumentInfo& argument, const void* value) {
    std::memcpy(&bytes_[argument.offset], value, argument.bytes);
  }

 private:
  RecycledVector<std::byte> bytes_;
};

}  // namespace cruller::compiler
