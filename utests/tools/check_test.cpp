#include <csignal>
#include <regex>

#include "utests/tools/fixture.hpp"

namespace cruller::test {
namespace {

TOOL_SUITE(Check, "gpu", "cpu", "simulated");

std::string withoutColumns(const std::string& report) {
  return std::regex_replace(report, std::regex(R"((:\d+):\d+:)"), "$1:");
}

constexpr const char* kReadsOneTooFar = R"(kernel void k(global int* out, global const int* in) {
  const int i = get_global_id(0);
  out[i] = in[i + 1];
})";

TEST_P(Check, SaysWhereAndWhatAndSkipsTheRead) {
  const Outcome outcome = under({"check"}, {"source", file("k.cl", kReadsOneTooFar), "run", "run", "print"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.errors,
            "cruller: <source>:3:12: kernel 'k': out-of-range read of argument 'in'\n"
            "      3 | out[i] = in[i + 1];\n"
            "  work-item (63, 0, 0): 4 bytes at offset 256, but its size is 256\n"
            "cruller: checked 1 kernel: out-of-range accesses in 1 place\n"
            "  <source>:3:12: kernel 'k': read of argument 'in', 2 times\n");
  EXPECT_EQ(outcome.numbers().at(62), 163);
  EXPECT_EQ(outcome.numbers().at(63), 0);
}

TEST_P(Check, AWriteBeyondASubBufferLeavesItsParentAlone) {
  const Outcome outcome =
      under({"check"},
            {"source",
             file("k.cl",
                  "kernel void k(global int* all, global int* half_way) { half_way[(int)get_global_id(0) - 8] = -1; }"),
             "run", "print"});
  EXPECT_THAT(outcome.errors, HasSubstr("write of argument 'half_way', 48 times"));
  ASSERT_EQ(outcome.numbers().size(), 64);
  for (int index = 0; const int number : outcome.numbers()) {
    EXPECT_EQ(number, index >= 32 && index < 48 ? -1 : index);
    ++index;
  }
}

constexpr const char* kWrongInEveryWay = R"(
    constant int table[4] = {1, 2, 3, 4};
    typedef struct { int part[40]; } Big;
    void put(int* place) { *place = 1; }
    kernel void k(global int* out, constant int* fixed, local int* scratch, global int* nothing, global int* shared,
                  global float* reals, global Big* big, global int* other, int n) {
      local int tile[4][4];
      const int i = get_global_id(0), lane = get_local_id(0);
      tile[lane / 4][lane % 4 + 1] = i;
      scratch[lane - 1] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = tile[0][1] + scratch[0] + fixed[2 * i] + table[lane];
      if (i == 5) sum += nothing[3];
      sum += shared[i - 17];
      atomic_add(&out[i == 9 ? n : i], sum);
      if (i == 0) vstore4((float4)1, 0, reals + 61);
      if (i == 1) fract(1.5f, reals - 1);
      if (i == 2) big[0] = big[1];
      put(i < 63 ? out + i : other + 1000000000000);
      event_t copy = async_work_group_copy(scratch, other + 49, 16, 0);
      wait_group_events(1, &copy);
      for (global int* next = other; next <= other + n && i == 3; ++next) out[i] += *next;
      if (i == 4) while (atomic_cmpxchg(other - 1, 1, 2) != 1) {}
      if (i == 6) *(global int*)((ulong)out ^ ((ulong)n << 40)) = 1;
    })";

TEST_P(Check, FindsEachKindOfAccessToEachKindOfMemory) {
  const Outcome outcome =
      under({"check"}, {"options", "-cl-std=CL3.0", "source", file("k.cl", kWrongInEveryWay), "run"});
  EXPECT_EQ(outcome.status, 1);
  for (const char* finding :
       {":9: kernel 'k': write of local variable 'tile', 4 times",
        ":10: kernel 'k': write of argument 'scratch', 4 times", "4 bytes at offset -4, but its size is 64",
        ":12: kernel 'k': read of argument 'fixed', 32 times",
        ":12: kernel 'k': read of constant variable 'table', 48 times",
        "(5, 0, 0): 4 bytes at offset 12, but its size is 0", ":14: kernel 'k': read of argument 'shared', 1 time",
        ":15: kernel 'k': atomic update of argument 'out', 1 time",
        "(0, 0, 0): 16 bytes at offset 244, but its size is 256", ":17: kernel 'k': write of argument 'reals', 1 time",
        "(2, 0, 0): 160 bytes at offset 160, but its size is 256", ":4: kernel 'k': write of argument 'other', 1 time",
        "at offset 4000000000000,", ":20: kernel 'k': read of argument 'other', 4 times",
        ":22: kernel 'k': read of argument 'other', 1 time",
        ":23: kernel 'k': atomic update of argument 'other', 1 time",
        ":24: kernel 'k': write through a stored or computed pointer, 1 time", "in 15 places"}) {
    EXPECT_THAT(withoutColumns(outcome.errors), HasSubstr(finding));
  }
}

constexpr const char* kWrongWithVariables = R"(
    global int first[4], second[4];
    kernel void k(global int* out, global ulong* pointers, int n) {
      first[get_global_id(0) % 5] = 1;
      out[0] = second[0] + *(global int*)(pointers[0] * (n - 64));
    })";

TEST_P(Check, FindsAccessesBeyondProgramVariablesAndThroughStoredPointers) {
  const Outcome outcome =
      under({"check"}, {"options", "-cl-std=CL3.0", "source", file("k.cl", kWrongWithVariables), "run", "print"});
  EXPECT_THAT(outcome.errors,
              AllOf(HasSubstr("write of global variable 'first', 12 times"), HasSubstr("4 bytes at address 0x0,")));
  EXPECT_EQ(outcome.numbers().at(0), 0);
}

constexpr const char* kCorrectButDevious = R"(
    constant int squares[] = {0, 1, 4, 9};
    constant int* constant tables[] = {squares, squares + 2};
    int at(const int* base, int index) { return base[index]; }
    kernel void k(global int* out, global int* in, local int* scratch, global int* shared, global ulong* pointers,
                  read_only image2d_t picture, sampler_t sampler, int n) {
      const int i = get_global_id(0), lane = get_local_id(0);
      int own[4] = {i, i + 1, i + 2, i + 3};
      scratch[lane] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      const int* places[3] = {own, in, scratch};
      global int* stored = (global int*)pointers[i / 2] + 62 + i % 2;
      *stored = i;
      global int* before = in - 1000;
      int sum = at(places[i % 3], lane % 4) + before[1000 + i] + shared[i - 16] + *stored + tables[i % 2][1];
      sum += *(global int*)((ulong)in + 4 * (n - 1)) + read_imageui(picture, sampler, (int2)(i - 5, 0)).x;
      sum += vload3(20, in + 1).z + work_group_reduce_add(i) + (int)(100 * sin(1e9f * i));
      if (i == 0) printf("%s %d\n", "sum", sum);
      out[i] = sum;
    })";

TEST_P(Check, CorrectCodeGivesTheSameResultsAndNoReport) {
  const Words steps{"options", "-cl-std=CL3.0", "source", file("k.cl", kCorrectButDevious), "run", "print"};
  const Outcome checked = under({"check"}, steps);
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.errors, "cruller: checked 1 kernel: no out-of-range access\n");
  EXPECT_THAT(checked.out, testing::StartsWith("sum "));
  EXPECT_EQ(checked.out, plainly(steps).out);
}

TEST_P(Check, AFreedSharedPointerReachesNothing) {
  EXPECT_THAT(
      under({"check"}, {"source", file("k.cl", "kernel void k(global int* freed) { *freed = 1; }"), "run"}).errors,
      HasSubstr("4 bytes at offset 0, but its size is 0"));
}

TEST_P(Check, NamesTheHeaderAndFollowsLineDirectives) {
  file("inc/get.h", "#pragma once\r\nint get(global int* p) {\r\n\treturn p[64];\r\n}\r\n");
  const std::string source =
      "#include \"get.h\"\n#line 40 \"mine.cl\"\nkernel void k(global int* out) {\nout[-1] = get(out); }";
  EXPECT_THAT(
      under({"check"}, {"options", "-I inc", "source", file("k.cl", source), "run"}).errors,
      AllOf(HasSubstr("inc/get.h:3:9: kernel 'k': out-of-range read"), HasSubstr("3 | return p[64];\n"),
            HasSubstr("mine.cl:41:9: kernel 'k': out-of-range write"), HasSubstr("41 | out[-1] = get(out); }\n")));
}

TEST_P(Check, BinariesAndCachesNeverCarryChecksAcross) {
  // The stray write stays inside the parent buffer, so it is safe to see whether it happens.
  const std::string source =
      file("k.cl", "kernel void k(global int* all, global int* half_way) { half_way[16] = -1; }");
  EXPECT_EQ(plainly({"source", source, "run", "save", "plain.bin", "print"}).numbers().at(48), -1);
  EXPECT_EQ(under({"check"}, {"source", source, "run", "save", "checked.bin", "print"}).numbers().at(48), 48);

  const Outcome ofPlain = under({"check"}, {"binary", "plain.bin", "run", "print"});
  EXPECT_THAT(ofPlain.errors, AllOf(HasSubstr("cruller: kernel 'k': out-of-range write of argument 'half_way'"),
                                    HasSubstr("no line numbers")));
  EXPECT_EQ(ofPlain.numbers().at(48), 48);
  EXPECT_THAT(under({"check"}, {"binary", "checked.bin", "run"}).errors, HasSubstr("<source>:1:69: kernel 'k'"));
  EXPECT_EQ(plainly({"binary", "checked.bin", "run", "print"}).numbers().at(48), -1);
  EXPECT_EQ(plainly({"binary", "plain.bin", "run", "print"}).numbers().at(48), -1);
  EXPECT_THAT(contentsOf("plain.bin"), Not(HasSubstr("cruller.sources")));
}

TEST_P(Check, CoversSpirvLinkedProgramsAndCommandBuffers) {
  EXPECT_THAT(under({"check"}, {"spirv", spirvFile(), "run"}).errors, HasSubstr("read of argument 0, 64 times"));
  const std::string user = file("k.cl", "void put(global int*); kernel void k(global int* out) { put(out); }");
  const std::string library = file("put.cl", "\nvoid put(global int* p) { p[64] = 1; }");
  EXPECT_THAT(under({"check"}, {"link", user, library, "record"}).errors,
              HasSubstr("<source>:2:33: kernel 'k': write of argument 'out', 64 times"));
}

TEST_P(Check, StopsCountingAKernelThatIsWrongEverywhere) {
  const std::string source =
      "kernel void k(global int* out, int n) { for (int j = 0; j < 64 * n; ++j) out[n + j] = j; }";
  EXPECT_THAT(under({"check"}, {"source", file("k.cl", source), "run"}).errors, HasSubstr("at least 100000 times"));
}

TEST_P(Check, KeepsWhatItFoundBeforeACrash) {
  const Outcome outcome = under({"check"}, {"source", file("k.cl", kReadsOneTooFar), "run", "abort"});
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("read of argument 'in', 1 time"), HasSubstr("ended by a signal")));
}

TEST_P(Check, ReportsWhileTheApplicationRunsAndPassesSignalsOn) {
  // Nothing waits for the launch, and the application ends only if the signal reaches it.
  const Outcome outcome = run({"sh", "-c", R"("$@" 2>log & n=0
      until grep -qs out-of-range log || [ $((n += 1)) -gt 600 ]; do sleep 0.05; done; cat log; kill $!; wait $!)",
                               "sh", program("cruller"), "check", program("sample_application"), "source",
                               file("k.cl", kReadsOneTooFar), "start", "pause"});
  EXPECT_THAT(outcome.out, HasSubstr("out-of-range read"));
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(contentsOf("log"), HasSubstr("checked 1 kernel"));
}

TOOL_SUITE(Wrapper, "cpu");

TEST_P(Wrapper, CheckedPtxAssembles) {
  if (run({"ptxas", "--version"}).status != 0) GTEST_SKIP() << "ptxas is not installed";
  for (const char* source : {kWrongInEveryWay, kWrongWithVariables, kCorrectButDevious}) {
    const Outcome listing = cruller(
        {"check", program("cruller"), "compile", file("k.cl", source), "--options", "-cl-std=CL3.0", "--emit", "ptx"});
    EXPECT_THAT(listing.out, HasSubstr("atom.global.add.u64")) << listing.errors;
    const Outcome assembled = run({"ptxas", "-arch=sm_90", "-o", "k.cubin", file("k.ptx", listing.out)});
    EXPECT_EQ(assembled.status, 0) << assembled.errors;
  }
}

TEST_P(Wrapper, HearsFromForkedChildren) {
  const Words work{"source", file("k.cl", kReadsOneTooFar), "run"};
  Words steps = work;
  steps.emplace_back("fork");
  steps.insert(steps.end(), work.begin(), work.end());
  EXPECT_THAT(under({"check"}, steps).errors, HasSubstr("read of argument 'in', 3 times"));
}

TEST_P(Wrapper, PassesArgumentsOnAsTheyAre) {
  EXPECT_EQ(cruller({"trace", "-o", "t.json", "printf", "<%s>", "[a,b]", "", "--", "-o", "$HOME 'x'", "check"}).out,
            "<[a,b]><><--><-o><$HOME 'x'><check>");
}

TEST_P(Wrapper, ExitsAsAShellWould) {
  EXPECT_EQ(under({"check"}, {"source", file("k.cl", kReadsOneTooFar), "run", "exit", "7"}).status, 7);
  EXPECT_EQ(cruller({"check", "--", "./missing"}).status, 127);
  EXPECT_EQ(cruller({"check", "--", "./k.cl"}).status, 126);
  EXPECT_EQ(cruller({"check"}).status, 2);
  EXPECT_EQ(cruller({"capture", "--", "true"}).status, 2);
}

TEST_P(Wrapper, SaysWhenNothingWasChecked) {
  const Outcome outcome = cruller({"check", "--", "true"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("nothing was checked"));
}

TEST_P(Wrapper, AnApplicationOutlivesItsJournalsFolder) {
  const Outcome outcome =
      run({"CRULLER_CHECK=gone", "CRULLER_TRACE=gone", "CRULLER_CAPTURE=gone", "CRULLER_CAPTURE_KERNEL=k",
           program("sample_application"), "source", file("k.cl", kReadsOneTooFar), "run", "print"});
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(outcome.numbers().at(0), 101);
}

}  // namespace
}  // namespace cruller::test
