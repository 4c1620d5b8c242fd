#pragma once
// What devices advertise. Queries and the compiler's macros both come from here.

#include "backend/capabilities.hpp"
#include "backend/compiler/build.hpp"
#include "src/core/opencl.hpp"

namespace cruller::core {

std::vector<cl_name_version> platformExtensions();
std::vector<cl_name_version> extensionsOf(const backend::Capabilities& device);
std::vector<cl_name_version> languageFeaturesOf(const backend::Capabilities& device);
compiler::Dialect dialectOf(const backend::Capabilities& device);

/// A dma-buf is imported by mapping it, which serves a device that can use any host pointer.
inline bool importsDmaBufs(const backend::Capabilities& device) { return device.sharesHostMemory; }

inline constexpr size_t kMaxProgramVariableBytes = 64 * kMiB;

}  // namespace cruller::core
