#include "backend/nvidia/launcher.hpp"

#include <atomic>

#include "support/log.hpp"

namespace cruller::backend::nvidia {
namespace {

// By then, going without a graph has cost about as much as making one.
constexpr unsigned kStreakBeforeGraph = 32;
// Each takes about 110 KiB of device memory.
constexpr unsigned kMaxGraphs = 256;
std::atomic<unsigned> liveGraphs = 0;

}  // namespace

Launcher::~Launcher() {
  if (graph_) --liveGraphs;
}

void Launcher::launch(const cuda::KernelCall& call, bool sparesHost) {
  const auto& [grid, block, sharedBytes] = call.shape;
  if (sparesHost && hasGraphFor(call)) {
    check(driver().updateKernelNode(graph_->executable, node_, &call), "launching a kernel");
    check(driver().launchGraph(graph_->executable, stream_), "launching a kernel");
  } else {
    check(driver().launch(call.function, grid[0], grid[1], grid[2], block[0], block[1], block[2], sharedBytes, stream_,
                          call.parameters, nullptr),
          "launching a kernel");
  }
}

bool Launcher::hasGraphFor(const cuda::KernelCall& call) {
  streak_ = call.shape == lastShape_ ? streak_ + 1 : 0;
  lastShape_ = call.shape;
  if (streak_ == kStreakBeforeGraph) {
    if (!graph_ && liveGraphs < kMaxGraphs) makeGraph(call);
    graphShape_ = call.shape;
  }
  return graph_ && call.shape == graphShape_;
}

/// A failure, as when memory is short, only leaves launches as they were.
void Launcher::makeGraph(const cuda::KernelCall& call) {
  auto graph = std::make_unique<Graph>(context_);
  if (driver().createGraph(&graph->definition, 0) != cuda::kSuccess ||
      driver().addKernelNode(&node_, graph->definition, nullptr, 0, &call) != cuda::kSuccess ||
      driver().instantiateGraph(&graph->executable, graph->definition, 0) != cuda::kSuccess) {
    return;
  }
  graph_ = std::move(graph);
  log(LogLevel::Debug, "a repeated launch now goes through a graph ({} in all)", ++liveGraphs);
}

}  // namespace cruller::backend::nvidia
