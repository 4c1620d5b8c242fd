#include <filesystem>
#include <fstream>

#include "support/embedding.hpp"
#include "utests/driver/fixture.hpp"

namespace cruller::test {
namespace embedded {
CRULLER_EMBEDDED_FILE(binaryVersion1)
}

namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<unsigned char>;

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

std::string storing(const std::string& expression) {
  return "kernel void k(global int* out) { int x = out[0] + 1; out[0] = " + expression + "; }";
}

class Programs : public DeviceTest {
 protected:
  ~Programs() override { fs::remove_all(folder); }

  int valueOf(const cl::Kernel& kernel) { return results<int>(kernel, 1, 1, 1)[0]; }

  cl::Kernel kernelFromBinary(const Bytes& binary) {
    const cl::Program program(context, {device}, cl::Program::Binaries{binary});
    program.build();
    return {program, "k"};
  }

  void write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }

  const fs::path folder = fs::path(testing::TempDir()) / format("cruller headers {}", getpid());
};
INSTANTIATE_TEST_SUITE_P(, Programs, testing::Values("gpu", "cpu"), [](const auto& which) { return which.param; });

TEST_P(Programs, ACleanBuildHasAnEmptyLogAndAnErrorNamesItsLine) {
  EXPECT_EQ(target->build(storing("1")).getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), "");
  EXPECT_THAT(buildError("\n\nkernel void k() { missing = 1; }"),
              HasSubstr("<source>:3:19: error: use of undeclared identifier 'missing'"));
}

TEST_P(Programs, WhatOlderCompilersLetPassStillBuilds) {
  EXPECT_EQ(valueOf(kernelOf(R"(
    inline int twice(int x) { return 2 * x; }
    __attribute__((made_up)) kernel void k(global int* out) { global uint* alias = out; global float* wrong = out; *alias = twice(4); })",
                             "-cl-std=CL1.1 -cl-strict-aliasing -cl-nv-verbose")),
            8);
}

TEST_P(Programs, SourcesSavedOnWindowsBuild) {
  EXPECT_EQ(valueOf(kernelOf("\xEF\xBB\xBF#define A 1 + \\\r\n\t2\r\n" + storing("A") + std::string("\r\n\0", 3))), 3);
}

TEST_P(Programs, WhatCannotRunFailsTheBuildByName) {
  EXPECT_THAT(buildError("int getpid(void);" + storing("getpid()")),
              HasSubstr("function 'getpid' is used but never defined"));
  EXPECT_THAT(buildError("int down(int n) { return n ? down(n - 1) + 1 : 0; }" + storing("down(x)")),
              HasSubstr("'down' is recursive"));
  EXPECT_THAT(buildError("kernel void k() { __asm__ volatile(\"membar.gl;\"); }"), HasSubstr("uses inline assembly"));
  EXPECT_THAT(buildError("kernel void k(global int* out) { local int huge[1 << 24]; out[0] = huge[out[1]]; }"),
              HasSubstr("bytes of local memory"));
  EXPECT_THAT(buildError("#include \"/dev/zero\""), HasSubstr("/dev/zero"));
}

TEST_P(Programs, DeepSourceBuildsOrIsRefusedWithAReason) {
  EXPECT_EQ(valueOf(kernelOf(storing("0" + repeated("+x", 9000)))), 9000);
  EXPECT_EQ(valueOf(kernelOf(storing(repeated("(", 1000) + repeated("~", 8000) + "x" + repeated(")", 1000)))), 1);
  EXPECT_THAT(buildError(storing(repeated("(", 50000) + "x" + repeated(")", 50000))), HasSubstr("nest"));
  EXPECT_THAT(buildError(storing(repeated("~", 50000) + "x")), HasSubstr("nests more than"));
  EXPECT_THAT(buildError(storing("0" + repeated("+x", 50000))), HasSubstr("nests more than"));
  EXPECT_THAT(buildError(storing("0;" + repeated("if (x) x = 1; else ", 50000) + "x = 2")),
              HasSubstr("nests more than"));
  std::string doubling = "#define A0 !\n";
  for (int level = 1; level <= 24; ++level) doubling += format("#define A{0} A{1} A{1}\n", level, level - 1);
  EXPECT_THAT(buildError(doubling + storing("A24 x")), HasSubstr("nests more than"));
}

TEST_P(Programs, LongFlatSourceIsNotMistakenForDeep) {
  EXPECT_EQ(valueOf(kernelOf("constant int table[] = {" + repeated("-1, ", 100000) + "};" +
                             storing("table[x];" + repeated("x += 1;", 20000) + "*out += x"))),
            20000);
}

TEST_P(Programs, TheCacheNeverServesAChangedHeaderOrMacro) {
  const std::string options = format(R"(-I "{0}/first" -I"{0}/second" -DB=)", folder.string());
  const auto value = [&](const char* macro) {
    return valueOf(kernelOf("#include <a.h>\n" + storing("A + B"), options + macro));
  };
  write("first/other.h", "");
  write("second/a.h", "#define A 10");
  EXPECT_EQ(value("1"), 11);
  EXPECT_EQ(value("2"), 12);
  write("second/a.h", "#define A 20");
  EXPECT_EQ(value("2"), 22);
  write("first/a.h", "#define A 30");
  EXPECT_EQ(value("2"), 32) << "a new header now hides the old one";
}

TEST_P(Programs, ObjectsAndLibrariesLinkWithHeaders) {
  const cl::Program header(context, "int answer(void);");
  const cl::Program caller(context, "#include \"lib/answer.h\"\n" + storing("answer()"));
  const char* name = "lib/answer.h";
  cl_program headerHandle = header();
  ASSERT_EQ(clCompileProgram(caller(), 0, nullptr, nullptr, 1, &headerHandle, &name, nullptr, nullptr), CL_SUCCESS);
  const cl::Program callee(context, "int answer(void) { return 42; }");
  callee.compile();
  const cl::Program library = cl::linkProgram({callee}, "-create-library");
  EXPECT_EQ(valueOf({cl::linkProgram({caller, library}), "k"}), 42);
  // A failed link still gives a program, for its log, and cl::linkProgram would leak it.
  const auto linkStatus = [&](const std::vector<cl_program>& inputs) {
    cl_int status = CL_SUCCESS;
    const cl::Program linked(
        clLinkProgram(context(), 0, nullptr, "", inputs.size(), inputs.data(), nullptr, nullptr, &status));
    return status;
  };
  EXPECT_EQ(linkStatus({caller()}), CL_LINK_PROGRAM_FAILURE);
  EXPECT_EQ(linkStatus({caller(), library(), callee()}), CL_LINK_PROGRAM_FAILURE);
}

TEST_P(Programs, ABinaryIsFrozenWhenFirstAskedForAndCarriesEarlierCode) {
  const cl::Program early = target->build(storing("77"));
  const Bytes before = early.getInfo<CL_PROGRAM_BINARIES>()[0];
  EXPECT_EQ(valueOf({early, "k"}), 77);
  EXPECT_EQ(early.getInfo<CL_PROGRAM_BINARIES>()[0], before);

  const cl::Program late = target->build(storing("77"));
  EXPECT_EQ(valueOf({late, "k"}), 77);
  const Bytes withCode = late.getInfo<CL_PROGRAM_BINARIES>()[0];
  EXPECT_GT(withCode.size(), before.size());
  EXPECT_EQ(valueOf(kernelFromBinary(before)), 77);
  EXPECT_EQ(valueOf(kernelFromBinary(withCode)), 77);
}

TEST_P(Programs, ADamagedBinaryIsRefused) {
  const Bytes good = target->build(storing("1")).getInfo<CL_PROGRAM_BINARIES>()[0];
  for (size_t at = 1; at < good.size(); at += 37) {
    Bytes flipped = good;
    flipped[at] ^= 1 << (at % 8);
    EXPECT_EQ(codeOf([&] { kernelFromBinary(flipped); }), CL_INVALID_BINARY) << "byte " << at;
    EXPECT_EQ(codeOf([&] { kernelFromBinary({good.data(), &good[at]}); }), CL_INVALID_BINARY) << "length " << at;
  }
}

// docs/program-binaries.md shows the source. The machine code in it is for a build that no longer exists.
TEST_P(Programs, ABinaryOfFormatVersion1Runs) {
  const std::string_view fixture = embedded::binaryVersion1();
  EXPECT_THAT(results<int>(kernelFromBinary({fixture.begin(), fixture.end()}), 4, 4, 4), ElementsAre(13, 12, 11, 10));
}

}  // namespace
}  // namespace cruller::test
