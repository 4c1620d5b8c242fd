#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cruller::backend {

/// What a back end throws when the device cannot do what was asked.
class Failure : public std::runtime_error {
 public:
  enum class Kind : uint8_t { OutOfDeviceMemory, OutOfResources, Unavailable };

  Failure(Kind kind, const std::string& reason) : std::runtime_error(reason), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace cruller::backend
