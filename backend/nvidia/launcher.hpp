#pragma once

#include <chrono>

#include "backend/nvidia/graph.hpp"

namespace cruller::backend::nvidia {

/// Launches one function on one stream, for one thread at a time.
///
/// Giving a graph of one node new arguments and launching that takes the host a third less time than a launch. But
/// a graph is slow to make or reshape, so only a shape that keeps coming gets one.
class Launcher {
 public:
  static constexpr std::chrono::nanoseconds kGraphSaving{1200};

  Launcher(cuda::Context context, cuda::Stream stream) : context_(context), stream_(stream) {}
  ~Launcher();
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  /// A busy GPU takes half a microsecond longer to start a graph, so one is used only if `sparesHost`. The context
  /// must be current.
  void launch(const cuda::KernelCall& call, bool sparesHost);

 private:
  bool hasGraphFor(const cuda::KernelCall& call);
  void makeGraph(const cuda::KernelCall& call);

  cuda::Context context_;
  cuda::Stream stream_;
  cuda::KernelCall::Shape lastShape_{};
  unsigned streak_ = 0;

  std::unique_ptr<Graph> graph_;
  cuda::GraphNode node_ = nullptr;
  cuda::KernelCall::Shape graphShape_{};
};

}  // namespace cruller::backend::nvidia
