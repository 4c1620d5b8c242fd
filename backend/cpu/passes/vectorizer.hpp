#pragma once

#include <llvm/IR/Function.h>

#include "backend/cpu/entry_point.hpp"
#include "backend/cpu/host_target.hpp"

namespace cruller::backend::cpu {

struct VectorizerOptions {
  llvm::TargetMachine& machine;
  const HostTarget& target;
  TileShape shape;
  bool narrowOffsets;
  bool usesSubGroups;  ///< Fixes the width, whatever it costs.
  bool mayOptimize;
};

struct Vectorization {
  unsigned lanes = 1;
  unsigned axis = 0;
  uint64_t privateBytes = 0;  ///< For all the lanes, in the frame.
  std::string remark;
};

/// Chooses a width and an axis for the code of one work-item, and widens it; or leaves it scalar.
Vectorization vectorize(llvm::Function& function, const VectorizerOptions& options);

}  // namespace cruller::backend::cpu
