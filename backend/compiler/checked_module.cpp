#include "backend/compiler/checked_module.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/DJB.h>

#include "backend/compiler/include_expander.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/kept_source.hpp"
#include "support/text.hpp"

namespace cruller::compiler {
namespace {

// Generated source may be all on one line.
constexpr size_t kMaxQuotedLetters = 200;

std::string describe(const llvm::GlobalVariable& variable) {
  if (variable.getName().starts_with(".str")) return "a string literal";
  // Clang names a function's variable after the function too, and the linker may add a number.
  llvm::StringRef name = variable.getName();
  if (const auto [stem, suffix] = name.rsplit('.'); !suffix.empty() && llvm::isDigit(suffix[0])) name = stem;
  const unsigned space = variable.getAddressSpace();
  return format("{} variable '{}'",
                space == neutral_space::kLocal      ? "local"
                : space == neutral_space::kConstant ? "constant"
                                                    : "global",
                name.substr(name.rfind('.') + 1).str());
}

}  // namespace

std::shared_ptr<const Module> withBoundsChecks(const Module& module) {
  auto checked = std::make_shared<Module>();
  checked->bitcode = module.bitcode;
  checked->digest = digestOf({"with bounds checks", bytesOf(module.digest)});
  checked->kernels = module.kernels;
  checked->variableBytes = module.variableBytes;
  checked->initializer = module.initializer;
  for (KernelInfo& kernel : checked->kernels) {
    const size_t ranges = std::ranges::count_if(kernel.arguments, hasRange) + 1 + abi::kMaxSharedRanges;
    kernel.checkOffset = kernel.argumentBlockBytes;
    kernel.argumentBlockBytes += sizeof(abi::CheckHeader) + (ranges * sizeof(abi::MemoryRange));
  }
  return checked;
}

uint32_t hashOfFileName(std::string_view name) { return llvm::djbHash(name); }

FaultLegend::FaultLegend(const Module& module, const KernelInfo& kernel) : objects_{"", "a null pointer"} {
  for (const auto [index, argument] : llvm::enumerate(kernel.arguments)) {
    objects_.push_back(argument.name.empty() ? format("argument {}", index) : format("argument '{}'", argument.name));
  }
  runOnCompilerThread([&] {
    QuietContext context;
    const std::unique_ptr<llvm::Module> ir = parseBitcode(module.bitcode, context);
    for (const llvm::GlobalVariable& variable : ir->globals()) objects_.push_back(describe(variable));
    llvm::DebugInfoFinder finder;
    finder.processModule(*ir);
    const auto add = [&](const llvm::DIScope* scope) {
      files_[hashOfFileName(scope->getFilename())] = withoutVirtualFolder(scope->getFilename());
    };
    llvm::for_each(finder.subprograms(), add);
    llvm::for_each(finder.scopes(), add);
    for (KeptSource& source : keptSources(*ir)) {
      if (!source.isSpirv) sources_.push_back(std::move(source.text));
    }
  });
}

FaultLegend::Place FaultLegend::placeOf(const abi::Fault& fault) const {
  const auto line = static_cast<uint32_t>(fault.place);
  const auto file = files_.find(fault.place >> 32);
  if (line == 0 || file == files_.end()) return {};
  // The sources of a linked program all have the same name.
  const std::string_view text = sources_.size() == 1 ? findSourceLine(sources_[0], file->second, line) : "";
  return {file->second, line, static_cast<uint16_t>(fault.what >> 16), std::string(text.substr(0, kMaxQuotedLetters))};
}

std::string FaultLegend::objectOf(const abi::Fault& fault) const {
  const uint64_t object = fault.what >> 32;
  return object < objects_.size() ? objects_[object] : "";
}

}  // namespace cruller::compiler
