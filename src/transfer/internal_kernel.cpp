#include "src/transfer/internal_kernel.hpp"

#include <array>

#include "support/text.hpp"

namespace cruller::transfer {
namespace {

struct Path {
  const char* name;
  bool fills;
  unsigned dimensions;
};

#define CRULLER_DESCRIBE(path, ...) Path{__VA_ARGS__},
constexpr std::array kPaths{CRULLER_TRANSFER_PATHS(CRULLER_DESCRIBE)};
#undef CRULLER_DESCRIBE

constexpr std::array kAlignments{1U, 4U, 16U};

const Path& pathOf(InternalKernel kernel) { return kPaths[static_cast<size_t>(kernel) / kAlignments.size()]; }

}  // namespace

InternalKernel withAlignment(InternalKernel unaligned, uint64_t multiple) {
  size_t step = kAlignments.size() - 1;
  while (multiple % kAlignments[step] != 0) --step;
  return static_cast<InternalKernel>(static_cast<size_t>(unaligned) + step);
}

unsigned alignmentOf(InternalKernel kernel) { return kAlignments[static_cast<size_t>(kernel) % kAlignments.size()]; }

bool fills(InternalKernel kernel) { return pathOf(kernel).fills; }

std::string nameOf(InternalKernel kernel) {
  const unsigned alignment = alignmentOf(kernel);
  return format("{}_{}", pathOf(kernel).name, alignment == 1 ? "unaligned" : format("align{}", alignment));
}

std::string buildOptions(InternalKernel kernel, bool coalesces) {
  const Path& path = pathOf(kernel);
  return format("-DNAME={} -DFILLS={:d} -DDIMENSIONS={} -DALIGNMENT={} -DCOALESCES={:d}", nameOf(kernel), path.fills,
                path.dimensions, alignmentOf(kernel), coalesces);
}

}  // namespace cruller::transfer
