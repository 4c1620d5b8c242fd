// The build-time tool that makes the builtin library. builtin_pack.hpp describes its output.
//
//   pack_builtins OUTPUT SET=BITCODE...

#include <llvm/IR/Constants.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <span>

#include "backend/compiler/builtin_pack.hpp"
#include "backend/compiler/importer.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/signature.hpp"
#include "support/text.hpp"

namespace cruller::compiler {
namespace {

/// Functions by key, grouped by the piece that they go in.
using Pieces = std::map<std::string, std::map<std::string, llvm::Function*>>;

/// Of libclc only arithmetic is wanted, and only scalar overloads where the rest follow from them.
bool isWantedFromLibclc(const Signature& signature, const llvm::Function& function) {
  const auto startsWithAny = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return signature.name.starts_with(prefix); });
  };
  const bool hasNamedSpace = llvm::any_of(function.args(), [](const llvm::Argument& parameter) {
    return parameter.getType()->isPointerTy() && parameter.getType()->getPointerAddressSpace() != 0;
  });
  if (hasNamedSpace || startsWithAny({"__", "async_", "atom", "get_", "native_", "vload", "vstore", "wait_"}))
    return false;
  return !signature.lane() || startsWithAny({"all", "any", "cross", "distance", "dot", "fast_", "length", "normalize"});
}

void addFunctions(std::string_view set, llvm::Module& module, Pieces& pieces) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasLocalLinkage()) continue;
    const Signature signature = Signature::ofSymbol(function.getName());
    if (set == kLibclcSet && !isWantedFromLibclc(signature, function)) continue;
    pieces[format("{}:{}", set, signature.name)][format("{}:{}", set, signature.text())] = &function;
  }
}

/// libclc expects conversions to integers to saturate, and to turn NaN into 0. It indexes tables with the results.
void defineConversions(llvm::Function& function, llvm::StringRef builtin) {
  const bool isConversion = builtin.contains(":convert_");
  if (isConversion && !builtin.contains("_sat")) return;
  for (llvm::CastInst* cast : collect<llvm::CastInst>(function)) {
    if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast)) continue;
    llvm::IRBuilder<> builder(cast);
    llvm::Value* value = cast->getOperand(0);
    if (isConversion) {
      // These check the range themselves, which is quicker on x86 than LLVM's saturation.
      cast->setOperand(0, builder.CreateSelect(builder.CreateFCmpORD(value, value), value,
                                               llvm::Constant::getNullValue(value->getType())));
    } else {
      const auto id = llvm::isa<llvm::FPToSIInst>(cast) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
      replaceAndErase(*cast, builder.CreateIntrinsic(cast->getType(), id, {value}));
    }
  }
}

std::string makePiece(const std::map<std::string, llvm::Function*>& functions, bool fromLibclc) {
  llvm::Module piece("", functions.begin()->second->getContext());
  // libclc is built for NVPTX, where address space 4 is constant.
  Importer importer(piece, fromLibclc ? space::kGlobal : space::kGeneric);
  for (const auto& [key, function] : functions) {
    llvm::Function& copy = importer.import(*function);
    copy.setName(key);
    copy.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  for (llvm::Function& function : piece) {
    if (fromLibclc) defineConversions(function, functions.begin()->first);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      // Library code gets exact division and square roots; and its types say nothing about a kernel's accesses.
      instruction.setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
      instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
    }
  }
  return writeBitcode(piece);
}

std::string pack(const Pieces& pieces) {
  std::map<std::string, PackEntry> entries;
  for (const auto& [name, functions] : pieces) {
    for (const auto& [key, function] : functions) entries[key] = {};
  }
  const auto count = static_cast<uint32_t>(entries.size());
  std::string bytes(sizeof count + (count * sizeof(PackEntry)), '\0');
  const auto append = [&](const std::string& more) {
    bytes.resize(llvm::alignTo(bytes.size(), 4));
    bytes += more;
    return std::pair<uint32_t, uint32_t>(bytes.size() - more.size(), more.size());
  };
  // Keys lie together, so that a search touches few pages.
  for (auto& [key, entry] : entries) std::tie(entry.keyOffset, entry.keyBytes) = append(key);
  for (const auto& [name, functions] : pieces) {
    const auto piece = append(makePiece(functions, name.starts_with(kLibclcSet)));
    for (const auto& [key, function] : functions) std::tie(entries[key].pieceOffset, entries[key].pieceBytes) = piece;
  }
  char* table = std::copy_n(reinterpret_cast<const char*>(&count), sizeof count, bytes.data());
  for (const auto& [key, entry] : entries)
    table = std::copy_n(reinterpret_cast<const char*>(&entry), sizeof entry, table);
  return bytes;
}

void run(const char* outputPath, std::span<char*> inputs) {
  llvm::LLVMContext context;
  std::vector<std::unique_ptr<llvm::Module>> modules;
  Pieces pieces;
  for (const llvm::StringRef input : inputs) {
    const auto [set, path] = input.split('=');
    llvm::SMDiagnostic problem;
    modules.push_back(llvm::getLazyIRFileModule(path, problem, context));
    if (!modules.back()) throw CompileError(format("{}: {}", path.str(), problem.getMessage().str()));
    addFunctions(set, *modules.back(), pieces);
  }
  std::ofstream output(outputPath, std::ios::binary);
  if (!(output << pack(pieces)).flush()) throw CompileError(format("cannot write {}", outputPath));
}

}  // namespace
}  // namespace cruller::compiler

int main(int argc, char** argv) try {
  cruller::compiler::run(argv[1], std::span(argv, argc).subspan(2));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "pack_builtins: " << error.what() << '\n';
  return 1;
}
