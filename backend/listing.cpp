#include "backend/listing.hpp"

#include "backend/abi.h"
#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/cpu_device.hpp"
#include "backend/nvidia/ptx_generator.hpp"

namespace cruller::backend {
namespace {

using compiler::ArgumentInfo;

// OpenCL C's CLK_RGBA, CLK_UNORM_INT8 and CLK_ADDRESS_CLAMP_TO_EDGE.
constexpr uint32_t kTypicalFormat = (0x10B5 << abi::kImageOrderShift) | 0x10D2;
constexpr uint32_t kTypicalSampler = 2 | abi::kSamplerNearest;

compiler::Specialization typicalFacts(const compiler::KernelInfo& kernel) {
  compiler::Specialization facts;
  facts.disjointArguments = facts.narrowIds = facts.narrowOffsets = facts.alignedArguments = true;
  for (const ArgumentInfo& argument : kernel.arguments) {
    if (argument.kind == ArgumentInfo::Kind::Image) facts.imageConstants.push_back(kTypicalFormat);
    if (argument.kind == ArgumentInfo::Kind::Sampler) facts.imageConstants.push_back(kTypicalSampler);
  }
  return facts;
}

std::string onCompilerThread(FunctionRef<std::string()> generate) {
  std::string text;
  compiler::runOnCompilerThread([&] { text = generate(); });
  return text;
}

}  // namespace

std::string listIr(const compiler::Module& program) {
  return onCompilerThread([&] {
    compiler::QuietContext context;
    std::string text;
    llvm::raw_string_ostream(text) << *compiler::parseBitcode(program.bitcode, context);
    return text;
  });
}

std::string listAssembly(const compiler::Module& program, const compiler::KernelInfo& kernel) {
  const Size3 local = kernel.requiredGroupSize[0] != 0 ? kernel.requiredGroupSize : Size3{256, 1, 1};
  const Size3 global{local[0] * 1024, local[1], local[2]};
  return onCompilerThread([&] { return cpu::generateAssembly(program, kernel, typicalFacts(kernel), global, local); });
}

std::string listPtx(const compiler::Module& program, const compiler::KernelInfo& kernel, unsigned capability) {
  return onCompilerThread(
      [&] { return nvidia::generatePtx(program, kernel, typicalFacts(kernel), {capability}).text; });
}

}  // namespace cruller::backend
