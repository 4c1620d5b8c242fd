#include <gmock/gmock.h>

#include "backend/compiler/compiler_thread.hpp"
#include "backend/nvidia/ptx_generator.hpp"
#include "backend/nvidia/ptx_repairs.hpp"
#include "src/core/features.hpp"
#include "src/transfer/internal_kernel.hpp"
#include "support/text.hpp"
#include "support/whole_file.hpp"
#include "utests/internal/shell.hpp"

namespace cruller::backend::nvidia {
namespace {

using testing::HasSubstr;
using testing::Not;

std::vector<Ptx> ptxOf(const std::string& source, const std::string& options = "", bool disjoint = true,
                       PtxTarget target = {90}) {
  const compiler::BuildResult built =
      compile({source, {}}, parseOptions(options, compiler::Step::Build), core::dialectOf({}));
  if (!built.module) throw std::runtime_error(built.log);
  constexpr uint32_t kFormat = (CL_RGBA << 16) | CL_UNORM_INT8;
  std::vector<Ptx> all;
  for (const compiler::KernelInfo& kernel : built.module->kernels) {
    compiler::runOnCompilerThread([&] {
      all.push_back(generatePtx(*built.module, kernel, {disjoint, true, true, true, {kFormat, kFormat}}, target));
    });
  }
  return all;
}

TEST(Ptx, LoadsAreWideAndReadOnlyWhenNothingCanWriteThem) {
  const std::string copy =
      "kernel void k(global float4* a, global float4* b) { a[get_global_id(0)] = b[get_global_id(0)]; }";
  EXPECT_THAT(ptxOf(copy)[0].text, HasSubstr("ld.global.nc.v"));
  EXPECT_THAT(ptxOf(copy, "", false)[0].text, Not(HasSubstr(".nc")));
}

TEST(Ptx, NeighbouringElementsOfAnAlignedArgumentAreLoadedTogether) {
  const auto textOf = [](const char* index) {
    return ptxOf("kernel void k(global float* a, global float* b) { *a = length(vload4(get_global_id(0), b + AT)); }",
                 format("-DAT={}", index))[0]
        .text;
  };
  EXPECT_THAT(textOf("4"), HasSubstr("ld.global.nc.v"));
  EXPECT_THAT(textOf("1"), Not(HasSubstr("ld.global.nc.v4")));
}

TEST(Ptx, ALoopThatAsksForAnIdIsStillUnrolled) {
  const std::string text = ptxOf(R"(
    kernel void k(global float* a, global float* b, int n) {
      for (int i = 0; i < n; ++i) a[get_global_id(0)] += b[i * n + get_local_id(0)];
    })")[0]
                               .text;
  EXPECT_THAT(text, testing::ContainsRegex("(ld\\.global\\.nc.*){4}"));
}

TEST(Ptx, OnlyALoopSpendsRegistersWhenTheLaunchIsSparse) {
  const auto textOf = [](const char* body, bool isSparse) {
    return ptxOf(format("kernel void k(global int* a, int n) {{ {} }}", body), "", true, {90, 0, isSparse})[0].text;
  };
  const char* loop = "for (int i = 1; i < n; ++i) *a += a[i * n];";
  EXPECT_THAT(textOf(loop, true), HasSubstr(".minnctapersm 1"));
  EXPECT_THAT(textOf(loop, false), Not(HasSubstr(".minnctapersm")));
  EXPECT_EQ(textOf("*a = n;", true), textOf("*a = n;", false));
}

TEST(Ptx, AddressesThatOnlyLookRelatedAreKeptApart) {
  const auto textOf = [](const char* sum) {
    return ptxOf(format("kernel void k(global int* a, global int* b, char c, uint i) {{ *a = {}; }}", sum))[0].text;
  };
  EXPECT_THAT(textOf("b[c] + b[(char)(c + 100)]"), Not(HasSubstr("+400]")));
  EXPECT_THAT(textOf("b[(char)(c + 100)]"), Not(HasSubstr("+400]")));
  EXPECT_THAT(textOf("as_int(((global char4*)b)[i] + ((global char*)b)[i])"),
              testing::ContainsRegex("(ld\\.global\\.nc.*){2}"));
}

TEST(Ptx, BuiltinsKeepTheirAddressSpace) {
  EXPECT_THAT(ptxOf("kernel void k(local int* a, global int* b) { *b = atomic_inc(a); }")[0].text,
              testing::ContainsRegex("atom[.a-z]*\\.shared"));
}

TEST(Ptx, AStructThatIsOnlyReadIsNotCopied) {
  EXPECT_THAT(
      ptxOf("typedef struct { int a[64]; } S; kernel void k(global int* out, S s, int i) { *out = s.a[i]; }")[0].text,
      Not(HasSubstr(".local")));
}

TEST(Ptx, SmallArraysStayInRegistersUnlessTheirIndicesAreData) {
  const auto textOf = [](const char* body) {
    return ptxOf(format(R"(kernel void k(global float* io, int n) {{
                             float a[24];
                             for (int i = 0; i < 24; ++i) a[i] = io[i];
                             {}
                             for (int i = 0; i < 24; ++i) io[i] = a[i]; }})",
                        body))[0]
        .text;
  };
  for (const char* body :
       {"for (int i = 0; i < 24; ++i) for (int j = 0; j < i; ++j) a[i] -= a[j] / a[(i + j) % 24];",
        "for (int s = 1; s < 16; s *= 2) for (int k = 0; k < 16; k += 2 * s) for (int j = k; j < k + s; ++j) a[j] /= "
        "a[j + s];",
        "const int to[6] = {9, 1, 20, 3, 7, 0}; while (n--) for (int i = 0; i < 24; ++i) a[to[i % 6]] += exp(a[i]);",
        "float b[12]; for (int i = 0, j; i < 12; b[j] = a[i++]) for (j = i; j > 0 && b[j - 1] > a[i]; --j) b[j] = b[j "
        "- 1]; a[0] = b[6];",
        "const float table[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}; a[0] = table[n];"}) {
    EXPECT_THAT(textOf(body), Not(HasSubstr(".local"))) << body;
  }
  EXPECT_THAT(textOf("for (int i = 0; i < n; ++i) a[(int)io[i]] += 1;"), HasSubstr(".local"));
}

TEST(Ptx, SmallConstantPowersAreProducts) {
  const auto textOf = [](const char* call) {
    return ptxOf(format("kernel void k(global float* a) {{ *a = {}; }}", call))[0].text;
  };
  EXPECT_THAT(textOf("pow(*a, 2) + pown(*a, 5)"), Not(HasSubstr("fma")));
  EXPECT_THAT(textOf("pow(*a, 2.5f)"), HasSubstr("fma"));
}

TEST(Ptx, ClangsPrefetchIsKept) {
  EXPECT_THAT(ptxOf("kernel void k(global int* a) { __builtin_prefetch(a + 64); *a = 1; }")[0].text,
              HasSubstr("prefetch.global.L2"));
}

TEST(Ptx, DivisionAndRootsAreExactOnlyWhenAsked) {
  const std::string source = "kernel void k(global float* a) { a[0] = sqrt(a[1]) / a[2]; }";
  EXPECT_THAT(ptxOf(source)[0].text, testing::AllOf(HasSubstr("div.full"), HasSubstr("sqrt.approx")));
  EXPECT_THAT(ptxOf(source, "-cl-fp32-correctly-rounded-divide-sqrt")[0].text,
              testing::AllOf(HasSubstr("div.rn"), HasSubstr("sqrt.rn")));
}

TEST(Ptx, NativeFunctionsUseTheHardwaresApproximations) {
  const std::string source =
      "kernel void k(global float* a) { a[0] = native_powr(native_recip(a[1]), native_tan(a[2])); }";
  EXPECT_THAT(ptxOf(source)[0].text,
              testing::AllOf(HasSubstr("lg2.approx"), HasSubstr("div.approx"), Not(HasSubstr("div.rn"))));
}

TEST(Ptx, OnlyKernelsWithoutBarriersReportTheirOwnEnd) {
  EXPECT_TRUE(ptxOf("kernel void k(global int* a) { *a = 1; }")[0].reportsItsEnd);
  EXPECT_FALSE(ptxOf("kernel void k(global int* a) { barrier(CLK_GLOBAL_MEM_FENCE); *a = 1; }")[0].reportsItsEnd);
}

TEST(Ptx, AReportFollowsAFenceThatTheHostObserves) {
  const std::string source = "kernel void k(global int* a) { atomic_inc(a); }";
  EXPECT_THAT(ptxOf(source)[0].text, HasSubstr("fence.acq_rel.sys"));
  EXPECT_THAT(ptxOf(source, "", true, {60})[0].text, testing::AllOf(HasSubstr("membar.sys"), Not(HasSubstr("fence"))));
}

TEST(Ptx, OnlyStoresThatNarrowGoThroughAnIntegerRegister) {
  EXPECT_EQ(repairForAssembler("\tst.shared.v2.b8 \t[%rd1+2], {%rs3, 7};"),
            "\t{ .reg .u16 %bits0; mov.b16 %bits0, %rs3;\tst.shared.v2.b8 \t[%rd1+2], {%bits0, 7}; }\n");
  EXPECT_EQ(repairForAssembler("\tst.global.b32 \t[%rd1], %r2;"), "\tst.global.b32 \t[%rd1], %r2;\n");
  EXPECT_THAT(ptxOf("kernel void k(global short* a, float x) { *a = as_int(x + 1); }")[0].text,
              HasSubstr("], %bits0;"));
}

TEST(Ptx, TheHighHalfOfAProductComesFromAShift) {
  for (const char* use : {"*out = a * b >> 32;", "*(global uint2*)out = as_uint2(a * b) * 3;"}) {
    EXPECT_THAT(ptxOf(format("kernel void k(global uint* out, ulong a, ulong b) {{ {} }}", use))[0].text,
                testing::AllOf(HasSubstr("shr.u64"), Not(testing::ContainsRegex("mov\\.b64[ \t]*\\{"))));
  }
}

TEST(Ptx, TheHighHalfOfAWordComesFromAShift) {
  EXPECT_EQ(repairForAssembler("\tmov.b32 \t{_, %rs6}, %r110;"),
            "\t{ .reg .u32 %whole; mov.b32 %whole, %r110; shr.u32 %whole, %whole, 16; cvt.u16.u32 %rs6, %whole; }\n");
  EXPECT_EQ(repairForAssembler("\tmov.b32 \t%r1, {%rs1, %rs2};"), "\tmov.b32 \t%r1, {%rs1, %rs2};\n");
}

TEST(Ptx, ASignChangesInBitsUnlessOnlyArithmeticFollows) {
  EXPECT_THAT(repairForAssembler("\tneg.f32 \t%r2, %r1;\n\tsetp.lt.s32 \t%p1, %r2, 0;"),
              testing::StartsWith("\txor.b32 %r2, %r1, 0x80000000;"));
  EXPECT_THAT(repairForAssembler("\tabs.f64 \t%rd2, %rd1;\n\tmov.b64 \t%rd3, %rd2;"),
              testing::StartsWith("\tand.b64 %rd2, %rd1, 0x7fffffffffffffff;"));
  EXPECT_THAT(repairForAssembler("\tneg.f32 \t%r2, %r1;\n\tfma.rn.f32 \t%r21, %r2, %r1, %r1;\n\tnot.b32 \t%r3, %r21;"),
              testing::StartsWith("\tneg.f32"));
}

TEST(Ptx, AChoiceThatCouldBeOfMinusZeroOrOneIsMadeInBits) {
  for (const char* choices : {"0f80000000, 0f3F800000", "0fBF800000, %r1", "%r1, %r2"}) {
    EXPECT_EQ(repairForAssembler(format("\tselp.f32 \t%r3, {}, %p1;", choices)),
              format("\tselp.b32 \t%r3, {}, %p1;\n", choices));
  }
  EXPECT_THAT(repairForAssembler("\tselp.f32 \t%r3, 0f00000000, 0f3F800000, %p1;"), HasSubstr("selp.f32"));
}

std::vector<Ptx> ptxOfProjectKernels() {
  std::vector<Ptx> all = ptxOf(readFile(KERNELS "/benchmarks/applications.cl"));
  std::ranges::move(ptxOf(readFile(KERNELS "/benchmarks/features.cl"), "-cl-std=CL3.0"), std::back_inserter(all));
  for (size_t index = 0; index < transfer::kInternalKernelCount; ++index) {
    const std::string options =
        buildOptions(static_cast<transfer::InternalKernel>(index), true) + " -I \"" KERNELS "/internal\"";
    all.push_back(ptxOf(readFile(KERNELS "/internal/transfer.cl"), options)[0]);
  }
  return all;
}

// Such a copy would make a short kernel ten times slower.
TEST(Ptx, NoKernelCopiesItsParametersToTheStack) {
  for (const Ptx& ptx : ptxOfProjectKernels()) {
    const bool copiesBytes = ptx.text.contains("ld.param.b8") && ptx.text.contains("st.local.b8");
    EXPECT_FALSE(copiesBytes) << ptx.text;
  }
}

TEST(Ptx, AssemblesWithPtxas) {
  if (!test::runShell("command -v ptxas").succeeded) GTEST_SKIP() << "ptxas is not installed";
  const std::string path = format("{}cruller-{}.ptx", testing::TempDir(), getpid());
  for (const Ptx& ptx : ptxOfProjectKernels()) {
    writeFile(path, ptx.text);
    const test::Output output = test::runShell(format("ptxas -arch=sm_90 -o /dev/null '{}' 2>&1", path));
    EXPECT_TRUE(output.succeeded) << output.text;
  }
  std::remove(path.c_str());
}

}  // namespace
}  // namespace cruller::backend::nvidia
