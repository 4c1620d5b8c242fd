#pragma once

#include "backend/compiler/module.hpp"
#include "backend/compiler/specialization.hpp"

namespace cruller::backend::nvidia {

inline constexpr const char* kEntryName = "cruller_entry";

/// Every kernel's second parameter, after its argument block. With it a kernel reports its stream's progress itself,
/// which is quicker and cheaper than an event.
struct Progress {
  uint64_t flag;     ///< Where tickets are written, in host memory.
  uint64_t counter;  ///< Counts finished blocks, in device memory, and returns to zero.
  uint64_t atStart;  ///< The ticket to write as the kernel starts; zero for none.
  uint64_t atEnd;    ///< The ticket to write once it has finished; zero for none.
};

struct PtxTarget {
  unsigned capability;      ///< 90 for sm_90.
  unsigned maxThreads = 0;  ///< Limits register use so that a block of this size fits; zero for no limit.
};

struct Ptx {
  std::string text;
  bool reportsItsEnd = false;  ///< Whether it honours Progress::atEnd.
};

/// Call it on a compiler thread. It needs no GPU.
Ptx generatePtx(const compiler::Module& program, const compiler::KernelInfo& kernel,
                const compiler::Specialization& facts, const PtxTarget& target);

}  // namespace cruller::backend::nvidia
