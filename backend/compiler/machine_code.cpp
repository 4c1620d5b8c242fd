#include "backend/compiler/machine_code.hpp"

#include "backend/compiler/compiler_thread.hpp"
#include "backend/compiler/disk_cache.hpp"
#include "backend/failure.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"

namespace cruller::compiler {
namespace {

MachineCodeObserver currentObserver = nullptr;

}  // namespace

void observeMachineCode(MachineCodeObserver observer) { currentObserver = observer; }

std::string machineCodeFor(const Module& module, const KernelInfo& kernel, std::string_view variant,
                           FunctionRef<std::string()> generate) {
  const Digest key = digestOf({"machine code", buildId(), bytesOf(module.digest), kernel.name, variant});
  if (std::optional<std::string> stored = module.machineCode.find(key)) return *std::move(stored);

  const uint64_t start = nowNanoseconds();
  std::optional<std::string> code = disk_cache::load(key);
  const bool wasCached = code.has_value();
  if (wasCached) {
    log(LogLevel::Debug, "kernel {}: machine code from the cache", kernel.name);
  } else {
    try {
      runOnCompilerThread([&] { code = generate(); });
    } catch (const CompileError& error) {
      throw backend::Failure(backend::Failure::Kind::OutOfResources,
                             format("cannot generate code for kernel {}: {}", kernel.name, error.what()));
    }
    log(LogLevel::Debug, "kernel {}: machine code generated in {} us", kernel.name, (nowNanoseconds() - start) / 1000);
    disk_cache::store(key, *code);
  }
  if (currentObserver != nullptr) currentObserver(kernel, start, wasCached);
  module.machineCode.add({key, *code});
  return *std::move(code);
}

}  // namespace cruller::compiler
