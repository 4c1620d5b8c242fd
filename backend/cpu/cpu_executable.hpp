#pragma once

#include "backend/compiler/kernel_info.hpp"
#include "backend/cpu/loaded_object.hpp"
#include "backend/stream.hpp"

namespace cruller::backend::cpu {

/// Cuts launches into tiles and spreads them over threads.
class CpuExecutable final : public Executable {
 public:
  CpuExecutable(const compiler::KernelInfo& kernel, const TileShape& shape, const CodeTraits& traits,
                std::string_view object, std::string remark)
      : tilesAreGroups_(kernel.observesGroups),
        isLinear_(shape.isLinear),
        traits_(traits),
        object_(object),
        remark_(std::move(remark)) {}

  [[nodiscard]] bool isBrief(uint64_t workItems) const override;
  [[nodiscard]] std::string_view remark() const override { return remark_; }

  /// Returns when the whole launch is done.
  void run(const Launch& launch) const;

 private:
  class Tiling;

  bool tilesAreGroups_;
  bool isLinear_;
  CodeTraits traits_;
  LoadedObject object_;
  std::string remark_;
};

}  // namespace cruller::backend::cpu
