#pragma once
// Rough estimates, in cycles, that decide whether and how to vectorise. A loop counts as a fixed number of trips.

#include "backend/cpu/host_target.hpp"
#include "backend/cpu/passes/row_walks.hpp"

namespace cruller::backend::cpu {

/// One work-item, run by itself with its own vector types.
double scalarCost(llvm::Function& function, const RowWalks& walks, const HostTarget& target);

/// One work-item's share of a vector of `lanes`.
double vectorCost(const ControlTree& tree, const Shapes& shapes, const RowWalks& walks, unsigned lanes,
                  const HostTarget& target);

/// The size of the largest value that the hottest code moves from or to consecutive places.
unsigned widestStreamedValue(const ControlTree& tree, const Shapes& shapes);

/// Whether the hottest loop keeps its lanes together and does little but gather, or little but walk rows.
bool onlyGathers(const ControlTree& tree, const Shapes& shapes, const RowWalks& walks);

/// The most bytes for each lane that the hottest code keeps in vector registers at once.
unsigned registerPressure(const ControlTree& tree, const Shapes& shapes);

}  // namespace cruller::backend::cpu
