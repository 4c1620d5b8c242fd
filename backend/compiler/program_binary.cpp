#include "backend/compiler/program_binary.hpp"

#include "backend/compiler/archive.hpp"
#include "backend/compiler/build.hpp"
#include "support/text.hpp"

namespace cruller::compiler {
namespace {

constexpr std::string_view kMagic("CRULLER\0", 8);
constexpr uint32_t kVersion = 1;

ProgramBinary refuse(std::string reason) { return {BinaryKind::Executable, {nullptr, std::move(reason)}}; }

}  // namespace

std::string writeProgramBinary(const Module& module, BinaryKind kind) {
  std::string bytes(kMagic);
  bytes += Writer()(kVersion, kind, module.bitcode, module.machineCode.entries()).take();
  bytes += bytesOf(digestOf({bytes}));
  return bytes;
}

ProgramBinary readProgramBinary(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) return refuse("it is not a Cruller program binary");
  if (bytes.size() < kMagic.size() + sizeof(Digest)) return refuse("it is cut short");
  const std::string_view covered = bytes.substr(0, bytes.size() - sizeof(Digest));
  if (!bytes.ends_with(bytesOf(digestOf({covered})))) return refuse("it is damaged: its checksum does not match");

  Reader reader(covered.substr(kMagic.size()));
  uint32_t version = 0;
  reader(version);
  if (version != kVersion) return refuse(format("it has format version {}, which needs a newer Cruller", version));
  ProgramBinary binary;
  std::string bitcode;
  std::vector<CodeStore::Entry> machineCode;
  if (!reader(binary.kind, bitcode, machineCode).complete() || binary.kind < BinaryKind::Object ||
      binary.kind > BinaryKind::Executable) {
    return refuse("its sections are malformed");
  }
  binary.contents = readBitcode(bitcode);
  if (binary.contents.module) {
    for (CodeStore::Entry& entry : machineCode) binary.contents.module->machineCode.add(std::move(entry));
  }
  return binary;
}

}  // namespace cruller::compiler
