#include "backend/cpu/host_target.hpp"

#include <cpuid.h>
#include <dlfcn.h>
#include <llvm-c/Target.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <mutex>

#include "backend/compiler/compiler_thread.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

// libgcc's conversions and wide arithmetic, which are hidden in this library. Only their addresses are used.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __extendhfsf2(), __truncsfhf2(), __truncdfhf2(), __divti3(), __udivti3(), __modti3(), __umodti3();
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace cruller::backend::cpu {
namespace {

struct Level {
  std::string_view name;
  const char* processor;
  std::string_view needs;
  unsigned vectorBytes;
  unsigned vectorRegisters;
};

constexpr std::array kLevels{
    Level{"sse2", "x86-64", "sse2", 16, 16},
    Level{"sse4", "x86-64-v2", "sse4.2 popcnt", 16, 16},
    Level{"avx2", "x86-64-v3", "avx2 fma f16c bmi2", 32, 16},
    Level{"avx512", "x86-64-v4", "avx512f avx512bw avx512dq avx512vl", 64, 32},
};

HostTarget detect() {
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  const auto isSupported = [&](const Level& level) {
    return std::ranges::all_of(split(level.needs, ' '), [&](std::string_view name) { return present.lookup(name); });
  };
  const auto* beyond = std::find_if_not(kLevels.begin() + 1, kLevels.end(), isSupported);
  const std::string_view wanted = settings::kCpuTarget.text();
  const auto* level = std::ranges::find(kLevels.begin(), beyond, wanted, &Level::name);
  const bool isNative = level == beyond;
  if (isNative) {
    if (!wanted.empty()) log(LogLevel::Error, "{}: this processor cannot run '{}'", settings::kCpuTarget.name, wanted);
    --level;
  }
  const bool hasAvx512 = level->vectorBytes >= 64;
  HostTarget target{level->processor, "", level->vectorBytes, level->vectorRegisters, hasAvx512, hasAvx512};
  std::vector<std::string> features;
  if (isNative) {
    // A processor that LLVM does not know keeps the level's generic tuning.
    if (const llvm::StringRef name = llvm::sys::getHostCPUName(); name != "generic") target.processor = name;
    for (const auto& [name, isPresent] : present) features.push_back((isPresent ? "+" : "-") + name.str());
    std::ranges::sort(features);
  }
  features.emplace_back("-prefer-256-bit");
  target.features = join(features, ",");
  return target;
}

}  // namespace

const HostTarget& HostTarget::get() {
  static const HostTarget target = detect();
  return target;
}

std::unique_ptr<llvm::TargetMachine> HostTarget::createMachine() const {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  const llvm::Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw compiler::CompileError(error);
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, processor, features, {}, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

ProcessorIdentity identifyProcessor() {
  std::array<unsigned, 13> brand{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned* words = &brand[4 * part];
    __get_cpuid(0x80000002 + part, words, words + 1, words + 2, words + 3);
  }
  const std::string name = join(split(reinterpret_cast<const char*>(brand.data()), ' '), " ");
  return {name.empty() ? "x86-64 processor" : name, __builtin_cpu_is("amd") ? 0x1022U : 0x8086U};
}

void* runtimeFunction(const std::string& name) {
  static constexpr std::array<std::pair<std::string_view, void (*)()>, 7> kFromLibgcc{{
      {"__extendhfsf2", __extendhfsf2},
      {"__truncsfhf2", __truncsfhf2},
      {"__truncdfhf2", __truncdfhf2},
      {"__divti3", __divti3},
      {"__udivti3", __udivti3},
      {"__modti3", __modti3},
      {"__umodti3", __umodti3},
  }};
  for (const auto& [known, function] : kFromLibgcc) {
    if (name == known) return reinterpret_cast<void*>(function);
  }
  return dlsym(RTLD_DEFAULT, name.c_str());
}

}  // namespace cruller::backend::cpu
