#pragma once

#include <string>

namespace cruller::tools::doctor {

/// A file in /dev, as this user finds it.
struct DeviceNode {
  explicit DeviceNode(const std::string& path);

  bool exists = false;
  std::string description;  ///< With its mode and owner.
  std::string remedy;       ///< Empty if it may be read and written.
};

}  // namespace cruller::tools::doctor
