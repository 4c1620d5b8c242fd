#pragma once

#include "src/core/loaded_program.hpp"
#include "src/core/memory.hpp"

namespace cruller::core {

/// A launch with its arguments looked up, as the tools need it.
struct BoundLaunch {
  struct Argument {
    Ref<Memory> memory;
    /// A pointer's address, the bytes of local memory, or a sampler's bits.
    uint64_t number = 0;
    /// The memory object or shared allocation that a pointer points into. Zeros if it is null or in neither.
    backend::Address start = 0;
    uint64_t bytes = 0;
  };

  Context& context;
  Device& device;
  Ref<LoadedProgram> program;
  const compiler::KernelInfo& kernel;
  Range range;
  uint64_t localMemoryBytes;
  bool followsPointers;
  std::vector<Argument> arguments;
};

}  // namespace cruller::core
