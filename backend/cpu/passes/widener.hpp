#pragma once

#include "backend/cpu/passes/wide_builder.hpp"

namespace cruller::backend::cpu {

/// Replaces the code of one work-item with that of a vector of them.
///
/// Uniform branches and loops stay as they are. The parts of a divergent fork run one after another under masks, and
/// are skipped when no lane wants them. A divergent loop runs until its last lane leaves.
///
/// `tailAxis` is the axis whose extent may end inside a vector, if there is one.
void widen(llvm::Function& function, const ControlTree& tree, const Shapes& shapes, const WideningOptions& options,
           std::optional<unsigned> tailAxis);

}  // namespace cruller::backend::cpu
