#include "backend/compiler/kept_source.hpp"

#include "backend/compiler/archive.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "support/text.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

// Binaries outlive releases, so another encoding needs another name.
constexpr const char* kMetadataName = "cruller.sources.1";

void keep(llvm::Module& ir, const KeptSource& source) {
  LLVMContext& context = ir.getContext();
  ir.getOrInsertNamedMetadata(kMetadataName)
      ->addOperand(MDNode::get(context, MDString::get(context, Writer()(source).take())));
}

}  // namespace

/// Drivers disagree on how options are quoted, but not on directives.
void keepOpenClC(llvm::Module& ir, std::string_view text, const Options& options) {
  KeptSource source;
  std::vector<std::string_view> flags;
  const std::vector<std::string>& words = options.frontEndArguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const char letter = (*word)[1];
    if (letter != 'D' && letter != 'U' && letter != 'I') {
      if (letter != 'W') flags.push_back(*word);
      continue;
    }
    const StringRef operand = word->size() == 2 ? *++word : StringRef(*word).drop_front(2);
    const auto [name, value] = operand.take_until([](char each) { return each == '\n'; }).split('=');
    if (letter == 'D') source.text += format("#define {} {}\n", name.str(), operand.contains('=') ? value.str() : "1");
    if (letter == 'U') source.text += format("#undef {}\n", name.str());
  }
  if (!options.optimize) flags.emplace_back("-cl-opt-disable");
  source.text += text;
  source.options = join(flags, " ");
  keep(ir, source);
}

void keepSpirv(llvm::Module& ir, std::string_view bytes, const SpecializationConstants& constants) {
  KeptSource source{true, std::string(bytes), {}, {}};
  for (const auto& [id, value] : constants) source.constants.push_back({id, value});
  keep(ir, source);
}

bool keepsSource(const llvm::Module& ir) { return ir.getNamedMetadata(kMetadataName) != nullptr; }

void forgetSources(llvm::Module& ir) {
  if (NamedMDNode* list = ir.getNamedMetadata(kMetadataName)) list->eraseFromParent();
}

std::vector<KeptSource> keptSources(const llvm::Module& ir) {
  std::vector<KeptSource> sources;
  if (!keepsSource(ir)) return sources;
  for (const MDNode* node : ir.getNamedMetadata(kMetadataName)->operands()) {
    const auto* bytes = node->getNumOperands() == 1 ? dyn_cast_or_null<MDString>(node->getOperand(0)) : nullptr;
    if (bytes == nullptr || !Reader(bytes->getString())(sources.emplace_back()).complete()) return {};
  }
  return sources;
}

std::vector<KeptSource> keptSources(const Module& module) {
  std::vector<KeptSource> sources;
  runOnCompilerThread([&] {
    QuietContext context;
    sources = keptSources(*parseBitcode(module.bitcode, context));
  });
  return sources;
}

std::string_view findSourceLine(std::string_view text, std::string_view file, uint32_t number) {
  StringRef currentFile;
  uint64_t current = 1;
  for (StringRef rest = text; !rest.empty();) {
    StringRef line;
    std::tie(line, rest) = rest.split('\n');
    StringRef directive = line = line.trim();
    if (directive.consume_front("#")) {
      directive = directive.ltrim();
      directive.consume_front("line");
      directive = directive.ltrim();
      if (!directive.consumeInteger(10, current)) {
        if (directive.contains('"')) currentFile = directive.split('"').second.rsplit('"').first;
        continue;
      }
    }
    if (current++ == number && currentFile == StringRef(file)) return {line.data(), line.size()};
  }
  return {};
}

}  // namespace cruller::compiler
