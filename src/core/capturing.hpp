#pragma once
// The driver's side of `cruller capture`.

#include "src/core/bound_launch.hpp"

namespace cruller::core {

/// The same launch, which saves itself if it turns out to be the one that is wanted. `values` is its argument block.
std::unique_ptr<Operation> withCapture(std::unique_ptr<Operation> launch, BoundLaunch bound,
                                       const compiler::ArgumentBlock& values);

}  // namespace cruller::core
