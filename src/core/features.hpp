#pragma once
// What devices advertise. Queries and the compiler's macros both come from here.

#include "backend/compiler/build.hpp"
#include "src/core/device.hpp"

namespace cruller::core {

std::vector<cl_name_version> platformExtensions();
std::vector<cl_name_version> extensionsOf(const Device& device);
std::vector<cl_name_version> languageFeaturesOf(const Device& device);
compiler::Dialect dialectOf(const Device& device);

inline constexpr size_t kMaxProgramVariableBytes = 64 * kMiB;

}  // namespace cruller::core
