#include "backend/compiler/spirv/binary.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "backend/compiler/compiler_thread.hpp"
#include "support/text.hpp"

namespace cruller::compiler::spirv {
namespace {

constexpr size_t kHeaderWords = 5;

constexpr std::array kCapabilities{
    spv::CapabilityAddresses,
    spv::CapabilityLinkage,
    spv::CapabilityKernel,
    spv::CapabilityVector16,
    spv::CapabilityFloat16Buffer,
    spv::CapabilityFloat16,
    spv::CapabilityFloat64,
    spv::CapabilityInt8,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityInt64Atomics,
    spv::CapabilityImageBasic,
    spv::CapabilityImageReadWrite,
    spv::CapabilityLiteralSampler,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilityGenericPointer,
    spv::CapabilityGroups,
    spv::CapabilitySubgroupDispatch,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformRotateKHR,
    spv::CapabilityBitInstructions,
    spv::CapabilityDotProduct,
    spv::CapabilityDotProductInput4x8Bit,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilityAtomicFloat32AddEXT,
    spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityAtomicFloat32MinMaxEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT,
};

constexpr std::array kExtensions{"SPV_KHR_bit_instructions",           "SPV_KHR_integer_dot_product",
                                 "SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_subgroup_rotate",
                                 "SPV_EXT_shader_atomic_float_add",    "SPV_EXT_shader_atomic_float_min_max"};

spv_result_t append(void* list, const spv_parsed_instruction_t* parsed) {
  const size_t skipped = 1 + (parsed->type_id != 0 ? 1 : 0) + (parsed->result_id != 0 ? 1 : 0);
  static_cast<std::vector<Instruction>*>(list)->push_back(
      {static_cast<spv::Op>(parsed->opcode),
       parsed->type_id,
       parsed->result_id,
       {parsed->words + skipped, parsed->words + parsed->num_words}});
  return SPV_SUCCESS;
}

void checkSupported(const Instruction& instruction) {
  if (instruction.opcode == spv::OpCapability && std::ranges::count(kCapabilities, instruction[0]) == 0) {
    throw CompileError(format("the module needs SPIR-V capability {}, which is not supported", instruction[0]));
  }
  if (instruction.opcode == spv::OpMemoryModel &&
      (instruction[0] != spv::AddressingModelPhysical64 || instruction[1] != spv::MemoryModelOpenCL)) {
    throw CompileError("the module must use the Physical64 addressing model and the OpenCL memory model");
  }
}

}  // namespace

uint32_t Instruction::operator[](size_t index) const {
  if (index >= words.size()) throw CompileError(format("Op{} has too few operands", spvOpcodeString(opcode)));
  return words[index];
}

std::string Instruction::text(size_t index) const {
  const std::span<const uint32_t> rest = from(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

std::vector<Instruction> parse(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (words.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0)
    throw CompileError("it is not a SPIR-V module");
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber) throw CompileError("it is not a little-endian SPIR-V module");
  if (words[1] > (0x10000 | (kNewestMinorVersion << 8)))
    throw CompileError(format("SPIR-V after version 1.{} is not supported", kNewestMinorVersion));

  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_4),
                                                                      spvContextDestroy);
  std::vector<Instruction> module;
  spv_diagnostic problem = nullptr;
  if (spvValidateBinary(context.get(), words.data(), words.size(), &problem) != SPV_SUCCESS ||
      spvBinaryParse(context.get(), &module, words.data(), words.size(), nullptr, append, &problem) != SPV_SUCCESS) {
    const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> owned(problem, spvDiagnosticDestroy);
    throw CompileError(
        format("the SPIR-V is not valid: {}", problem != nullptr ? problem->error : "no reason was given"));
  }
  std::ranges::for_each(module, checkSupported);
  return module;
}

std::span<const spv::Capability> supportedCapabilities() { return kCapabilities; }
std::span<const char* const> supportedExtensions() { return kExtensions; }

std::map<uint32_t, size_t> specializationSizes(std::span<const Instruction> module) {
  std::map<Id, uint32_t> specIds;
  std::map<Id, size_t> typeBytes;
  std::map<uint32_t, size_t> sizes;
  for (const Instruction& each : module) {
    if (each.opcode == spv::OpDecorate && each[1] == spv::DecorationSpecId) specIds[each[0]] = each[2];
    if (each.opcode == spv::OpTypeBool) typeBytes[each.result] = 1;
    if (each.opcode == spv::OpTypeInt || each.opcode == spv::OpTypeFloat) typeBytes[each.result] = each[0] / 8;
    if (specIds.contains(each.result)) sizes[specIds[each.result]] = typeBytes[each.type];
  }
  return sizes;
}

}  // namespace cruller::compiler::spirv
