#include "backend/nvidia/nvidia_kernel.hpp"

#include <bit>

#include "backend/compiler/archive.hpp"
#include "backend/compiler/compiler_thread.hpp"
#include "support/log.hpp"

namespace cruller::backend::nvidia {
namespace {

std::string assemble(cuda::Context context, std::string& ptx) {
  const CurrentContext current(context);
  std::array<char, 2048> errors{};
  std::array options{cuda::JitOption::ErrorLog, cuda::JitOption::ErrorLogBytes};
  std::array<void*, 2> values{errors.data(), std::bit_cast<void*>(errors.size() - 1)};
  cuda::Linker handle = nullptr;
  check(driver().createLinker(options.size(), options.data(), values.data(), &handle), "starting its assembler");
  const std::unique_ptr<cuda::LinkerHandle, cuda::Result (*)(cuda::Linker)> linker(handle, driver().destroyLinker);

  void* cubin = nullptr;
  size_t bytes = 0;
  cuda::Result result =
      driver().addToLinker(handle, cuda::JitInput::Ptx, ptx.data(), ptx.size() + 1, "kernel", 0, nullptr, nullptr);
  if (result == cuda::kSuccess) result = driver().link(handle, &cubin, &bytes);
  if (result != cuda::kSuccess && errors[0] != 0) throw compiler::CompileError(errors.data());
  check(result, "assembling a kernel");
  return {static_cast<const char*>(cubin), bytes};
}

}  // namespace

NvidiaExecutable::NvidiaExecutable(const KernelTarget& target, const std::string& cubin, bool reportsItsEnd)
    : module_(nullptr, Unload{target.context}), reportsItsEnd_(reportsItsEnd) {
  const CurrentContext current(target.context);
  cuda::Module module = nullptr;
  check(driver().loadModule(&module, cubin.data()), "loading a kernel");
  module_.reset(module);
  check(driver().findFunction(&function_, module, kEntryName), "loading a kernel");
  check(driver().functionAttribute(&maxThreads_, cuda::FunctionAttribute::MaxThreadsPerBlock, function_),
        "loading a kernel");
  check(driver().setFunctionAttribute(function_, cuda::FunctionAttribute::MaxDynamicSharedBytes,
                                      static_cast<int>(target.localMemoryBytes)),
        "loading a kernel");
}

Launcher& NvidiaExecutable::launcherOn(cuda::Stream stream) const {
  return launchers_.findOrMake(
      [&](cuda::Stream key) { return key == stream; },
      [&] { return std::pair(stream, std::make_unique<Launcher>(module_.get_deleter().context, stream)); });
}

void NvidiaExecutable::Unload::operator()(cuda::Module module) const {
  const CurrentContext current(context);
  driver().unloadModule(module);
}

const Executable& NvidiaKernel::prepare(const compiler::Specialization& facts, const Size3& globalSize,
                                        const Size3& localSize) {
  const uint64_t threads = volume(localSize);
  // Few kernels take over half of the registers that they may, so twice those threads still run at once.
  const uint64_t fewThreads = uint64_t{2} * PtxTarget::kSparseThreads * target_.multiprocessors;
  const bool isSparse = threads <= PtxTarget::kSparseThreads && volume(globalSize) <= fewThreads;
  // A kernel uses the registers that it likes, unless that leaves too few for a group of this size.
  const NvidiaExecutable& unlimited = variant(facts, {target_.capability, 0, isSparse});
  if (threads <= unlimited.maxThreads()) return unlimited;
  return variant(facts, {target_.capability, static_cast<unsigned>(roundUp(threads, 128))});
}

const NvidiaExecutable& NvidiaKernel::variant(const compiler::Specialization& facts, const PtxTarget& wanted) {
  const auto matches = [&](const Key& key) {
    return key.maxThreads == wanted.maxThreads && key.isSparse.value_or(wanted.isSparse) == wanted.isSparse &&
           key.facts == facts;
  };
  return variants_.findOrMake(matches, [&] { return load(facts, wanted); });
}

std::pair<NvidiaKernel::Key, std::unique_ptr<NvidiaExecutable>> NvidiaKernel::load(
    const compiler::Specialization& facts, const PtxTarget& wanted) const {
  const std::string variant = compiler::Writer()(std::string("nvidia"), driver().version, wanted.capability,
                                                 wanted.maxThreads, wanted.isSparse, facts)
                                  .take();
  const std::string stored = compiler::machineCodeFor(*module_, kernel_, variant, [&] {
    Ptx ptx = generatePtx(*module_, kernel_, facts, wanted);
    return compiler::Writer()(ptx.reportsItsEnd, ptx.hasLoops, assemble(target_.context, ptx.text)).take();
  });
  bool reportsItsEnd = false;
  bool hasLoops = false;
  std::string cubin;
  compiler::Reader reader(stored);
  reader(reportsItsEnd, hasLoops, cubin);
  return {Key{facts, wanted.maxThreads, hasLoops ? std::optional(wanted.isSparse) : std::nullopt},
          std::make_unique<NvidiaExecutable>(target_, cubin, reportsItsEnd)};
}

}  // namespace cruller::backend::nvidia
