#pragma once

#include "backend/compiler/machine_code.hpp"
#include "backend/device.hpp"
#include "backend/nvidia/launcher.hpp"
#include "backend/nvidia/ptx_generator.hpp"

namespace cruller::backend::nvidia {

/// What a kernel needs to know about its GPU.
struct KernelTarget {
  cuda::Context context;
  unsigned capability;
  unsigned multiprocessors;
  uint64_t localMemoryBytes;
};

class NvidiaExecutable final : public Executable {
 public:
  NvidiaExecutable(const KernelTarget& target, const std::string& cubin, bool reportsItsEnd);

  [[nodiscard]] bool isBrief(uint64_t /*workItems*/) const override { return false; }
  [[nodiscard]] cuda::Function function() const { return function_; }
  [[nodiscard]] size_t maxThreads() const { return maxThreads_; }
  [[nodiscard]] bool reportsItsEnd() const { return reportsItsEnd_; }
  [[nodiscard]] Launcher& launcherOn(cuda::Stream stream) const;

 private:
  struct Unload {
    cuda::Context context;
    void operator()(cuda::Module module) const;
  };

  std::unique_ptr<cuda::ModuleHandle, Unload> module_;
  cuda::Function function_ = nullptr;
  int maxThreads_ = 0;
  bool reportsItsEnd_;
  mutable compiler::Variants<cuda::Stream, Launcher> launchers_;  ///< They refer to the module, so they go first.
};

class NvidiaKernel final : public Kernel {
 public:
  NvidiaKernel(const KernelTarget& target, std::shared_ptr<const compiler::Module> module,
               const compiler::KernelInfo& kernel)
      : target_(target), module_(std::move(module)), kernel_(kernel) {}

  const Executable& prepare(const compiler::Specialization& facts, const Size3& globalSize,
                            const Size3& localSize) override;

 private:
  struct Key {
    compiler::Specialization facts;
    unsigned maxThreads;
    std::optional<bool> isSparse;  ///< None if the code serves either kind of launch.
  };

  const NvidiaExecutable& variant(const compiler::Specialization& facts, const PtxTarget& wanted);
  [[nodiscard]] std::pair<Key, std::unique_ptr<NvidiaExecutable>> load(const compiler::Specialization& facts,
                                                                       const PtxTarget& wanted) const;

  KernelTarget target_;
  std::shared_ptr<const compiler::Module> module_;
  const compiler::KernelInfo& kernel_;
  compiler::Variants<Key, NvidiaExecutable> variants_;
};

}  // namespace cruller::backend::nvidia
