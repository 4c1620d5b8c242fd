#pragma once

#include "backend/nvidia/cuda_driver.hpp"
#include "backend/stream.hpp"

namespace cruller::backend::nvidia {

/// Owns a CUDA graph and the form of it that runs.
class Graph final : public Recording {
 public:
  explicit Graph(cuda::Context context) : context_(context) {}
  ~Graph() override {
    const CurrentContext current(context_);
    if (executable != nullptr) driver().destroyExecutableGraph(executable);
    if (definition != nullptr) driver().destroyGraph(definition);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  cuda::Graph definition = nullptr;
  cuda::ExecutableGraph executable = nullptr;

 private:
  cuda::Context context_;
};

}  // namespace cruller::backend::nvidia
