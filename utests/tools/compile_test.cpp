#include "utests/tools/fixture.hpp"

namespace cruller::test {
namespace {

TOOL_SUITE(Compile, "cpu");
TOOL_SUITE(CompiledBinary, "gpu", "cpu");

constexpr const char* kTwoKernels = R"(
  kernel void k(global int* out) { out[get_global_id(0)] *= 3; }
  kernel void sample(global float4* out, read_only image2d_t in, sampler_t s) { *out = read_imagef(in, s, (int2)0); })";

TEST_P(CompiledBinary, Runs) {
  ASSERT_EQ(cruller({"compile", file("k.cl", kTwoKernels), "-o", "k.bin"}).status, 0);
  EXPECT_EQ(plainly({"binary", "k.bin", "run", "print"}).numbers().at(5), 15);
}

TEST_P(Compile, IsSilentAboutGoodCodeAndNamesTheLineOfBad) {
  const Outcome good = cruller({"compile", file("k.cl", kTwoKernels)});
  EXPECT_EQ(good.status, 0);
  EXPECT_EQ(good.out + good.errors, "");
  EXPECT_THAT(cruller({"compile", file("empty.cl", "")}).errors, HasSubstr("empty.cl has no kernel"));
  const Outcome bad = cruller({"compile", file("bad.cl", "\nkernel void k() { oops; }"), "-o", "bad.bin"});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.errors, HasSubstr("bad.cl:2:19: error: use of undeclared identifier 'oops'"));
  EXPECT_FALSE(exists(folder / "bad.bin"));
  EXPECT_THAT(cruller({"compile", file("lost.cl", "void f(void); kernel void k() { f(); }")}).errors,
              HasSubstr("never defined"));
}

TEST_P(Compile, ListsEachFormWithNoSuchDevice) {
  file("k.cl", kTwoKernels);
  EXPECT_THAT(cruller({"compile", "k.cl", "--emit", "ir"}, "gpu").out,
              ContainsRegex("define.* spir_kernel void @sample"));
  EXPECT_THAT(cruller({"compile", "k.cl", "--emit", "ptx", "--sm", "80"}).out,
              AllOf(HasSubstr(".target sm_80"), HasSubstr("// kernel k\n"), HasSubstr("// kernel sample\n")));
  EXPECT_EQ(cruller({"compile", "k.cl", "--emit", "asm", "-k", "k", "-o", "k.s"}).status, 0);
  EXPECT_THAT(contentsOf("k.s"),
              AllOf(HasSubstr("# kernel k\n# vectorised"), HasSubstr("ret"), Not(HasSubstr("sample"))));
  EXPECT_THAT(cruller({"compile", "k.cl", "--emit", "asm", "-k", "other"}).errors,
              HasSubstr("no kernel named 'other'"));
}

TEST_P(Compile, TakesFilesAndOptionsAsPeopleHaveThem) {
  const std::string home = "it's \"my\" dir\\";
  file(home + "/near.h", "\xEF\xBB\xBF#define NEAR 1\r\n");
  file("far away\\/far.h", "#define FAR 2\n");
  const std::string source = file(home + "/k.cl",
                                  "\xEF\xBB\xBF#include \"near.h\"\r\n#include <far.h>\r\n"
                                  "\t_Static_assert(NEAR + FAR + SUM + sizeof TEXT == 12 && __OPENCL_C_VERSION__ == "
                                  "300, \"\");\r\n#warning here\r\n");
  const Outcome outcome = cruller(
      {"compile", "-DSUM=(2 + 3)", "-D", "TEXT=\"a'b\"", "-I", "far away\\", "--options", "-cl-std=CL3.0\r\n", source});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr(source + ":4:2: warning: here"));
}

TEST_P(Compile, RefusesWhatItCannotUse) {
  const std::string source = file("k.cl", kTwoKernels);
  EXPECT_THAT(cruller({"compile", "missing.cl"}).errors, HasSubstr("cannot read missing.cl"));
  EXPECT_THAT(cruller({"compile", "temporary"}).errors, HasSubstr("Is a directory"));
  EXPECT_THAT(cruller({"compile", file("wide.cl", std::string("\xFF\xFEk\0", 4))}).errors, HasSubstr("UTF-16"));
  EXPECT_EQ(cruller({"compile", source, "--options", "-fnonsense"}).status, 2);
  EXPECT_EQ(cruller({"compile", source, "-o", "./k.cl"}).status, 2);
  EXPECT_EQ(contentsOf(source), kTwoKernels);
  EXPECT_THAT(cruller({"compile", source, "-o", "/dev/full"}).errors, HasSubstr("No space left"));
}

}  // namespace
}  // namespace cruller::test
