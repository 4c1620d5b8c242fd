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
  uint64_t previousTicket;
  // Every thread tests these, and a word takes one instruction.
  uint32_t atStart;  ///< Whether to write the previous ticket as the kernel starts.
  uint32_t atEnd;    ///< Whether to write its own once it has finished.
};

struct PtxTarget {
  unsigned capability;      ///< 90 for sm_90.
  unsigned maxThreads = 0;  ///< Limits register use so that a block of this size fits; zero for no limit.
  /// The launch leaves the GPU nearly empty. No other warps hide a loop's loads then, so the assembler should spend
  /// registers on issuing them early, and not save them for more warps.
  bool isSparse = false;

  /// A multiprocessor holds this many threads, however many registers each has.
  static constexpr unsigned kSparseThreads = 256;
};

struct Ptx {
  std::string text;
  bool reportsItsEnd = false;  ///< Whether it honours Progress::atEnd.
  bool hasLoops = false;       ///< If not, PtxTarget::isSparse made no difference.
};

/// Call it on a compiler thread. It needs no GPU.
Ptx generatePtx(const compiler::Module& program, const compiler::KernelInfo& kernel,
                const compiler::Specialization& facts, const PtxTarget& target);

}  // namespace cruller::backend::nvidia
