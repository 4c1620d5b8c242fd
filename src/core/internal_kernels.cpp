#include "src/core/internal_kernels.hpp"

#include "backend/compiler/build.hpp"
#include "src/core/error.hpp"
#include "support/embedding.hpp"
#include "support/log.hpp"

namespace cruller::core {

namespace embedded {
CRULLER_EMBEDDED_FILE(transferKernel)
CRULLER_EMBEDDED_FILE(transferArguments)
CRULLER_EMBEDDED_FILE(coalescedWalk)
CRULLER_EMBEDDED_FILE(spanWalk)
}  // namespace embedded

InternalKernels::Entry& InternalKernels::built(transfer::InternalKernel which) {
  Entry& entry = entries_[static_cast<size_t>(which)];
  const std::scoped_lock lock(entry.building);
  if (entry.kernel) return entry;

  log(LogLevel::Debug, "building internal kernel {}", nameOf(which));
  const compiler::Source source{embedded::transferKernel(),
                                {{"transfer.h", std::string(embedded::transferArguments())},
                                 {"coalesced.h", std::string(embedded::coalescedWalk())},
                                 {"spans.h", std::string(embedded::spanWalk())}}};
  const std::string options = buildOptions(which, hardware_.capabilities.coalescesAccesses);
  const compiler::BuildResult result = compile(source, compiler::parseOptions(options, compiler::Step::Build), {});
  require(result.module != nullptr, CL_OUT_OF_RESOURCES, "cannot build internal kernel {}: {}", nameOf(which),
          result.log);
  entry.module = result.module;
  entry.kernel = hardware_.backend.createKernel(entry.module, entry.module->kernels.front());
  ++entry.builds;
  return entry;
}

std::vector<KernelLaunch> InternalKernels::prepare(const Device& device, const transfer::Plan& plan) {
  Entry& entry = built(plan.kernel);
  entry.uses.fetch_add(1, std::memory_order_relaxed);
  const compiler::KernelInfo& kernel = entry.module->kernels.front();
  const compiler::Specialization facts{true, true, false, false, {}};
  std::vector<KernelLaunch> launches;
  for (const transfer::Plan::Launch& planned : plan.launches) {
    compiler::ArgumentBlock arguments(kernel);
    arguments.set(kernel.arguments[0], &planned.destination);
    arguments.set(kernel.arguments[1], plan.pattern ? static_cast<const void*>(&*plan.pattern) : &planned.source);
    arguments.set(kernel.arguments[2], &planned.walk);
    Range range;
    range.global[0] = planned.groups * planned.groupSize;
    range.local[0] = planned.groupSize;
    launches.emplace_back(device, *entry.kernel, facts, std::move(arguments), range, 0);
  }
  return launches;
}

InternalKernels::Counts InternalKernels::counts(transfer::InternalKernel which) const {
  const Entry& entry = entries_[static_cast<size_t>(which)];
  return {entry.builds, entry.uses};
}

}  // namespace cruller::core
