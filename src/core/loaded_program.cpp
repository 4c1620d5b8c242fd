#include "src/core/loaded_program.hpp"

#include "src/core/checking.hpp"
#include "src/core/transfers.hpp"

namespace cruller::core {

LoadedProgram::LoadedProgram(Device& device, std::shared_ptr<const compiler::Module> module)
    : device_(device),
      module_(checkTool.isOn() ? compiler::withBoundsChecks(*module) : std::move(module)),
      kernels_(module_->kernels.size()) {}

backend::Kernel& LoadedProgram::kernel(const compiler::KernelInfo& info) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<backend::Kernel>& kernel = kernels_[&info - module_->kernels.data()];
  if (!kernel) kernel = device_.hardware().backend.createKernel(module_, info);
  return *kernel;
}

backend::Address LoadedProgram::variables() {
  if (module_->variableBytes == 0) return 0;
  const std::scoped_lock lock(mutex_);
  if (variables_) return variables_->address;
  BlockPool::Lease block = device_.hardware().deviceMemory.take(module_->variableBytes);
  require(block != nullptr, CL_OUT_OF_RESOURCES, "there is no room for the program's {} bytes of variables",
          module_->variableBytes);
  initializer_ = device_.hardware().backend.createKernel(module_, module_->initializer);
  KernelLaunch launch(device_, *initializer_, {}, compiler::ArgumentBlock(module_->initializer), {}, 0);
  launch.header().programVariables = block->address;
  runNow(device_, *makeOperation(Operation::Placement::Worker, [&](backend::Stream& stream) { launch.issue(stream); }));
  variables_ = std::move(block);
  return variables_->address;
}

Ref<FaultLog> LoadedProgram::faultLog(const compiler::KernelInfo& info, const backend::Executable& code) {
  const std::scoped_lock lock(mutex_);
  Ref<FaultLog>& log = faultLogs_[&code];
  if (!log) log = FaultLog::make(device_, module_, info);
  return log;
}

}  // namespace cruller::core
