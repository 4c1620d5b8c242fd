#include <random>
#include <spirv-tools/libspirv.hpp>

#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace {

DEVICE_SUITE(Spirv);

/// out[i] = max(i * factor, 3), where the factor is a specialisation constant.
std::vector<uint32_t> scalingModule(const std::string& modes = "") {
  std::vector<uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_2)
                  .Assemble(R"(
              OpCapability Addresses
              OpCapability Kernel
              OpCapability Int64
              OpCapability SubgroupDispatch
       %std = OpExtInstImport "OpenCL.std"
              OpMemoryModel Physical64 OpenCL
              OpEntryPoint Kernel %k "k" %ids )" +
                                modes + R"(
              OpDecorate %ids BuiltIn GlobalInvocationId
              OpDecorate %factor SpecId 7
      %void = OpTypeVoid
       %int = OpTypeInt 32 0
      %long = OpTypeInt 64 0
     %long3 = OpTypeVector %long 3
     %input = OpTypePointer Input %long3
    %global = OpTypePointer CrossWorkgroup %int
      %type = OpTypeFunction %void %global
    %factor = OpSpecConstant %int 2
     %three = OpConstant %int 3
       %ids = OpVariable %input Input
         %k = OpFunction %void None %type
       %out = OpFunctionParameter %global
     %entry = OpLabel
       %all = OpLoad %long3 %ids
        %id = OpCompositeExtract %long %all 0
         %i = OpUConvert %int %id
    %scaled = OpIMul %int %i %factor
    %result = OpExtInst %int %std u_max %scaled %three
     %place = OpInBoundsPtrAccessChain %global %out %id
              OpStore %place %result
              OpReturn
              OpFunctionEnd)",
                            &words));
  return words;
}

cl::Program programOf(const cl::Context& context, const std::vector<uint32_t>& words) {
  const auto* bytes = reinterpret_cast<const char*>(words.data());
  return {context, std::vector<char>(bytes, bytes + (words.size() * sizeof(uint32_t)))};
}

TEST_P(Spirv, ASpecialisationConstantReplacesItsDefault) {
  cl::Program program = programOf(context, scalingModule());
  program.build();
  EXPECT_THAT(results<int>({program, "k"}, 4, 4, cl::NullRange), ElementsAre(3, 3, 4, 6));
  EXPECT_EQ(codeOf([&] { program.setSpecializationConstant(8, 10); }), CL_INVALID_SPEC_ID);
  EXPECT_EQ(codeOf([&] { program.setSpecializationConstant(7, cl_long{10}); }), CL_INVALID_VALUE);
  program.setSpecializationConstant(7, 10);
  program.build();
  EXPECT_THAT(results<int>({program, "k"}, 4, 4, cl::NullRange), ElementsAre(3, 10, 20, 30));
}

TEST_P(Spirv, LaunchesKeepToWhatAKernelRequiresOfSubGroups) {
  const auto kernelWith = [&](const char* mode) {
    const cl::Program program = programOf(context, scalingModule(format("OpExecutionMode %k {}", mode)));
    program.build();
    return cl::Kernel(program, "k");
  };
  const cl::Kernel twoSubGroups = kernelWith("SubgroupsPerWorkgroup 2");
  EXPECT_EQ(results<int>(twoSubGroups, 128, 128, cl::NullRange).back(), 254);
  EXPECT_EQ(codeOf([&] { launch(twoSubGroups, 8, 8, zeros<int>(8)); }), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(codeOf([&] { launch(kernelWith("SubgroupSize 5"), 5, 5, zeros<int>(5)); }), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_P(Spirv, ADamagedModuleBuildsOrIsRefusedWithALog) {
  const std::vector<uint32_t> original = scalingModule();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::vector<uint32_t> words = original;
    words[random() % words.size()] ^= 1U << (random() % 32);
    if (round % 10 == 0) words.resize(1 + (random() % words.size()));
    cl::Program program;
    const cl_int code = codeOf([&] {
      program = programOf(context, words);
      program.build();
    });
    ASSERT_THAT(code, testing::AnyOf(CL_SUCCESS, CL_INVALID_VALUE, CL_BUILD_PROGRAM_FAILURE)) << "round " << round;
    if (code == CL_BUILD_PROGRAM_FAILURE) {
      EXPECT_NE(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), "");
    }
    refused += code == CL_SUCCESS ? 0 : 1;
  }
  EXPECT_GT(refused, 250);
}

}  // namespace
}  // namespace cruller::test
