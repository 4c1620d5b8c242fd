#include "records/capture.hpp"

#include <zlib.h>

#include <cmath>
#include <cstring>
#include <set>

#include "support/embedding.hpp"
#include "utests/tools/fixture.hpp"

namespace cruller::test {

CRULLER_EMBEDDED_FILE(captureVersion1)

namespace {

using records::decodeCapture;
using records::encodeCapture;

TOOL_SUITE(Capture, "gpu", "cpu", "simulated");

const Words kCapture{"capture", "--kernel", "k"};
constexpr const char* kIncrement = "kernel void k(global int* out) { ++out[get_global_id(0)]; }";

TEST_P(Capture, ReplaysEveryKindOfArgumentWithoutTheSources) {
  file("inc/step.h", "\xEF\xBB\xBF#ifndef STEP_H\n#define STEP_H\nint step_of(int x) { return x * FACTOR; }\n#endif");
  const std::string source = R"(#define HEADER <step.h>
    #include HEADER /* twice,
       with a guard */
    #include "step.h"
    typedef int number;
    kernel void k(global number* out, global int* half_way, constant int* in, local int* scratch, global int* nothing,
                  global int* shared, read_only image2d_t picture, sampler_t sampler, write_only image2d_t copy, int n) {
      const int i = get_global_id(0), lane = get_local_id(0);
      const uint4 pixel = read_imageui(picture, sampler, (int2)(i % 8 - 1, i / 8));
      write_imageui(copy, (int2)(i % 8, i / 8), pixel);
      scratch[lane] = in[i] + shared[i - 16] + pixel.x;
      barrier(CLK_LOCAL_MEM_FENCE);
      *(i / 16 == 2 ? half_way + lane : out + i) += step_of(scratch[15 - lane]) + n + (nothing != 0) + __LINE__;
    })";
  const Outcome captured =
      under(kCapture, {"options", "-I inc -DFACTOR=\"(1 + 2)\"", "source", file("k.cl", source), "run", "print"});
  ASSERT_EQ(captured.status, 0) << captured.errors;
  EXPECT_THAT(captured.errors, HasSubstr("saved launch 1 of kernel 'k' in k.capture"));
  std::filesystem::remove_all(folder / "inc");

  for (const char* devices : {GetParam(), "cpu"}) {
    const Outcome replayed = cruller({"replay", "k.capture"}, devices);
    EXPECT_EQ(replayed.status, 0) << replayed.out << replayed.errors;
    EXPECT_THAT(replayed.out,
                AllOf(HasSubstr("64 work-items in groups of 16"), ContainsRegex("time: [0-9.]+ .s at best"),
                      HasSubstr("0 int* out: same"), HasSubstr("8 image2d_t copy: same")));
  }
  EXPECT_EQ(cruller({"replay", "k.capture", "--dump", "out"}).out, captured.out);
  EXPECT_THAT(cruller({"replay", "k.capture", "--list"}).out,
              AllOf(HasSubstr("half_way: 64 bytes, changed by the launch\n"), HasSubstr("in: 256 bytes\n"),
                    HasSubstr("scratch: 64 bytes of local memory"), HasSubstr("nothing: null"),
                    HasSubstr("copy: 8x8 pixels, changed"), HasSubstr("9 int n: 64\n")));
}

TEST_P(Capture, TakesTheChosenLaunchAndDumpsEachMoment) {
  const Outcome outcome = under({"capture", "-k", "k", "--launch", "3", "-o", "third"},
                                {"source", file("k.cl", kIncrement), "start", "record", "start", "run", "print"});
  EXPECT_EQ(outcome.numbers().at(10), 14);
  EXPECT_EQ(cruller({"replay", "third", "--dump", "out", "--from", "before"}).numbers().at(10), 12);
  EXPECT_EQ(cruller({"replay", "third", "--dump", "0", "--from", "after"}).numbers().at(10), 13);
  EXPECT_EQ(cruller({"replay", "third", "--dump", "out", "-o", "raw"}).status, 0);
  EXPECT_EQ(contentsOf("raw"), decodeCapture(contentsOf("third")).memories.at(0).after);
}

TEST_P(Capture, TakesLinkedProgramsSpirvAndBinaries) {
  const std::string user =
      file("k.cl", "int twice(int); kernel void k(global int* out) { out[get_global_id(0)] = twice(4); }");
  const std::string library = file("twice.cl", "int twice(int x) { return 2 * x; }");
  const auto replayed = [&](const Words& steps) {
    EXPECT_EQ(under(kCapture, steps).status, 0);
    return cruller({"replay", "k.capture", "--dump", "0"}).numbers().at(63);
  };
  const auto unitKind = [&] { return decodeCapture(contentsOf("k.capture")).units.at(0).kind; };
  using Kind = records::Capture::Unit::Kind;
  EXPECT_EQ(replayed({"link", user, library, "run", "save", "with_source.bin"}), 8);
  EXPECT_EQ(replayed({"binary", "with_source.bin", "run"}), 8);
  EXPECT_EQ(unitKind(), Kind::Source);
  plainly({"link", user, library, "save", "plain.bin"});
  EXPECT_EQ(replayed({"binary", "plain.bin", "run"}), 8);
  EXPECT_EQ(unitKind(), Kind::Binary);

  // This kernel reads beyond its buffer, so both steps run under the checks.
  under({"check", program("cruller"), "capture", "-k", "k"}, {"spirv", spirvFile(), "run"});
  EXPECT_EQ(unitKind(), Kind::Spirv);
  const Outcome checked = cruller({"check", program("cruller"), "replay", "k.capture", "--dump", "0"});
  EXPECT_EQ(checked.numbers().at(63 * sizeof(int)), 7) << "without a type, it is dumped as bytes";
  EXPECT_THAT(checked.errors, HasSubstr("out-of-range read"));
}

TEST_P(Capture, RunsTheStoredCaptureOfVersion1) {
  const Outcome outcome = cruller({"replay", file("v1.capture", captureVersion1()), "--dump", "out"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("0 int* out: same"));
  EXPECT_EQ(outcome.numbers().at(0), (3 * 215) + 64 + (600 % 256) + 500);
}

TOOL_SUITE(Replay, "cpu");

TEST_P(Replay, ShowsWhereResultsDiffer) {
  const std::string source = R"(kernel void k(global float4* reals, global int* whole) {
    const int i = get_global_id(0); if (i < 16) reals[i] = (float4)(i, 100, NAN, 0); whole[i] = -i; })";
  under(kCapture, {"source", file("k.cl", source), "run"});
  records::Capture capture = decodeCapture(contentsOf("k.capture"));
  const auto change = [&](size_t argument, size_t index, auto value) {
    std::memcpy(&capture.memories[capture.arguments[argument].memory].after->at(index * sizeof value), &value,
                sizeof value);
    file("k.capture", encodeCapture(capture));
  };
  change(0, 13, 100.5F);
  change(0, 2, -std::nanf("1"));
  const Outcome outcome = cruller({"replay", "k.capture"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("  0 float4* reals: differs in 1 of 64 floats, by up to 0.5 at [3].s1\n"
                                     "    [3].s1: captured 100.5, replayed 100\n"
                                     "  1 int* whole: same\n"));
  EXPECT_EQ(cruller({"replay", "k.capture", "--tolerance", "0.001"}).status, 1);
  EXPECT_EQ(cruller({"replay", "k.capture", "--tolerance", "0.01"}).status, 0);
  change(0, 13, 1e5F);
  EXPECT_THAT(cruller({"replay", "k.capture"}).out, HasSubstr("captured 100000, replayed 100\n"));
  change(1, 7, -8);
  EXPECT_THAT(cruller({"replay", "k.capture", "--tolerance", "1"}).out, HasSubstr("[7]: captured -8, replayed -7"));
}

TEST_P(Replay, RunsOnTheOtherInstalledPlatforms) {
  const std::string installed = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/";
  const std::string devices = run({installed, program("cruller"), "devices"}).out;
  std::set<std::string> platforms;
  for (const std::string_view line : split(devices, '\n')) platforms.emplace(line.substr(0, line.find(':')));
  platforms.erase("Cruller");
  if (platforms.empty()) GTEST_SKIP() << "no other platform is installed";
  file("inc/sum.h", "#define SUM(a, b) (a + b + BIAS)");
  const std::string source = R"(#include "sum.h"
    kernel void k(global int* out, read_only image2d_t picture, sampler_t sampler, int n) {
      const int i = get_global_id(0);
      out[i] = SUM(n, read_imageui(picture, sampler, (int2)(i % 8, i / 8)).x); })";
  under(kCapture, {"options", "-I inc -D BIAS=\"1 + 2\"", "source", file("k.cl", source), "run"});
  std::filesystem::remove_all(folder / "inc");
  for (const std::string& platform : platforms) {
    const Outcome outcome = run({installed, program("cruller"), "replay", "k.capture", "--platform", platform});
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("replayed on " + platform), HasSubstr("out: same"))) << outcome.errors;
  }
}

TEST_P(Replay, ALaunchThatCrashesIsStillCaptured) {
  const std::string source = "kernel void k(global int* out, global int* nothing) { out[0] = nothing[0]; }";
  EXPECT_NE(under(kCapture, {"source", file("k.cl", source), "run"}).status, 0);
  const Outcome outcome = cruller({"check", program("cruller"), "replay", "k.capture"});
  EXPECT_THAT(outcome.out, HasSubstr("never ended"));
  EXPECT_THAT(outcome.errors, HasSubstr("out-of-range read of argument 'nothing'"));
}

TEST_P(Replay, SaysWhyNothingWasCaptured) {
  const Words steps{"source", file("k.cl", kIncrement), "run"};
  const Outcome misspelt = under({"capture", "-k", "kay"}, steps);
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_THAT(misspelt.errors, HasSubstr("never launched a kernel named 'kay', only k"));
  EXPECT_THAT(under({"capture", "-k", "k", "-n", "2"}, steps).errors, HasSubstr("no process came to launch 2"));
  EXPECT_FALSE(exists(folder / "k.capture"));
}

TEST_P(Replay, SaysWhatItCannotDo) {
  const auto troubleWith = [&](Words arguments) {
    arguments.insert(arguments.begin(), "replay");
    const Outcome outcome = cruller(arguments);
    EXPECT_EQ(outcome.status, 2);
    return outcome.errors;
  };
  const std::string good = file("good", captureVersion1());
  EXPECT_THAT(troubleWith({"missing"}), HasSubstr("cannot read missing: No such file"));
  EXPECT_THAT(troubleWith({"/dev/zero"}), HasSubstr("/dev/zero: it is not a Cruller capture"));
  EXPECT_THAT(troubleWith({file("half", captureVersion1().substr(0, 500))}),
              HasSubstr("half: the capture is damaged or cut short"));
  EXPECT_THAT(troubleWith({good, "--dump", "what"}), HasSubstr("has no argument 'what'"));
  EXPECT_THAT(troubleWith({good, "--platform", "none such"}), HasSubstr("no such device"));
  under(kCapture,
        {"source", file("k.cl", "kernel void k(global ulong* pointers) { *(global int*)*pointers = 1; }"), "run"});
  EXPECT_THAT(troubleWith({"k.capture"}), HasSubstr("follows pointers"));
}

std::string refusalOf(std::string_view bytes) {
  try {
    decodeCapture(bytes);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

std::string withRightChecksum(std::string bytes) {
  const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - sizeof checksum);
  std::memcpy(&bytes[bytes.size() - sizeof checksum], &checksum, sizeof checksum);
  return bytes;
}

TEST(CaptureFile, AnyChangeOrCutIsRefused) {
  const std::string good(captureVersion1());
  ASSERT_EQ(refusalOf(good), "");
  size_t refusedAllTheSame = 0;
  for (size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] ^= 0x40;
    EXPECT_NE(refusalOf(changed), "") << at;
    EXPECT_NE(refusalOf(good.substr(0, at)), "") << at;
    // The parts behind the checksum must not trust it.
    refusedAllTheSame += refusalOf(withRightChecksum(changed)).empty() ? 0 : 1;
  }
  EXPECT_GT(refusedAllTheSame, 0);
}

TEST(CaptureFile, ANewerVersionIsNamed) {
  std::string bytes(captureVersion1());
  bytes[8] = 2;
  EXPECT_THAT(refusalOf(bytes), HasSubstr("format version 2"));
}

TEST(CaptureFile, InconsistentContentsAreRefused) {
  const auto refusalAfter = [](const auto& change) {
    records::Capture capture = decodeCapture(captureVersion1());
    change(capture);
    return refusalOf(encodeCapture(capture));
  };
  EXPECT_THAT(refusalAfter([](auto& capture) { capture.arguments[0].offset = -8; }), HasSubstr("outside its memory"));
  EXPECT_THAT(refusalAfter([](auto& capture) { capture.arguments[0].memory = 99; }), HasSubstr("outside its memory"));
  EXPECT_THAT(refusalAfter([](auto& capture) { capture.memories[0].after = "x"; }), HasSubstr("changes its size"));
  EXPECT_THAT(refusalAfter([](auto& capture) { capture.globalSize.resize(4); }), HasSubstr("dimensions"));
  EXPECT_THAT(refusalAfter([](auto& capture) { capture.memories.back().image->size[0] = 9; }), HasSubstr("pixels"));
}

}  // namespace
}  // namespace cruller::test
