#include <nlohmann/json.hpp>
#include <set>

#include "utests/tools/fixture.hpp"

namespace cruller::test {
namespace {

using Json = nlohmann::json;

TOOL_SUITE(Trace, "gpu", "cpu", "simulated");

constexpr const char* kIncrement = "kernel void k(global int* out) { ++out[get_global_id(0)]; }";

std::vector<Json> slicesOf(const std::string& trace, std::string_view category, std::string_view name) {
  std::vector<Json> found;
  const Json whole = Json::parse(trace);
  for (const Json& event : whole.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("cat") == category && event.at("name") == name) found.push_back(event);
  }
  return found;
}

double startOf(const Json& slice) { return slice.at("ts"); }
double endOf(const Json& slice) { return startOf(slice) + slice.at("dur").get<double>(); }

TEST_P(Trace, HasCallsBuildsAndKernelsInOrder) {
  const Outcome outcome = under({"trace"}, {"source", file("k.cl", kIncrement), "start", "run", "print"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.numbers().at(5), 7);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr(" 2  kernel\n"), HasSubstr(" 1  build\n"), HasSubstr("API calls")));

  const std::string trace = contentsOf("trace.json");
  const Json call = slicesOf(trace, "call", "clBuildProgram").at(0);
  const Json build = slicesOf(trace, "build", "k").at(0);
  EXPECT_EQ(call.at("tid"), build.at("tid"));
  EXPECT_LE(startOf(call), startOf(build));
  EXPECT_LE(endOf(build), endOf(call));
  EXPECT_EQ(slicesOf(trace, "machine code", "k").size(), 1);
  const std::vector<Json> kernels = slicesOf(trace, "kernel", "k");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].at("args").at("local size"), "16");
  EXPECT_NE(kernels[0].at("tid"), call.at("tid"));
  EXPECT_LT(startOf(slicesOf(trace, "call", "clEnqueueNDRangeKernel").at(0)), startOf(kernels[0]));
  EXPECT_LE(endOf(kernels[0]), startOf(kernels[1]) + 0.001);
  EXPECT_LT(startOf(kernels[1]), endOf(kernels[1]));
}

TEST_P(Trace, SaysWhichPathEachCopyTook) {
  const Outcome outcome =
      under({"trace", "-o", "t.json"}, {"transfer", "64", "transfer", "8388608", "shift", "8388608"});
  const auto pathsOf = [&](std::string_view name) {
    Words paths;
    for (const Json& slice : slicesOf(contentsOf("t.json"), "transfer", name))
      paths.push_back(slice.at("args").at("path"));
    return paths;
  };
  const bool isCpu = GetParam() == std::string("cpu");
  const char* large = isCpu ? "copy_buffer_align16" : "staged from pageable memory";
  EXPECT_THAT(pathsOf("write buffer"), ElementsAre(isCpu ? "host copy" : "pinned bounce block", large, large));
  EXPECT_THAT(pathsOf("copy buffer"),
              ElementsAre(isCpu ? "host copy" : "copy_buffer_align16", "copy_buffer_align16", "copy_buffer_unaligned"));
  EXPECT_EQ(slicesOf(contentsOf("t.json"), "transfer", "copy buffer").at(1).at("args").at("bytes"), 8388608);
  EXPECT_THAT(outcome.errors, HasSubstr("8 MiB"));
}

TEST_P(Trace, NamesWhatIsDoneTooOften) {
  const std::string source = file("k.cl", kIncrement);
  const Outcome outcome =
      under({"trace"}, {"source", source, "source", source, "source", source, "repeat", "2000", "run", "print"});
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("slow: the program of 'k' is built again and again"),
                                    HasSubstr("slow: kernel 'k' is launched many times with few work-items"),
                                    HasSubstr("slow: 'read buffer' is used many times")));
  // That takes several of the journal's files.
  EXPECT_THAT(outcome.errors, HasSubstr(" 2000  kernel\n"));
}

TEST_P(Trace, KeepsWhatCameBeforeACrash) {
  EXPECT_GT(under({"trace"}, {"source", file("k.cl", kIncrement), "record", "run", "abort"}).status, 128);
  EXPECT_EQ(slicesOf(contentsOf("trace.json"), "command", "command buffer").size(), 1);
  EXPECT_THAT(slicesOf(contentsOf("trace.json"), "kernel", "k"), Not(testing::IsEmpty()));
}

TOOL_SUITE(CpuTrace, "cpu");

TEST_P(CpuTrace, SaysWhyAKernelWasNotVectorised) {
  const std::string source = R"(kernel void k(global uint* out, int n) {
    for (int j = 0; j < 2000 * n; ++j) out[get_global_id(0)] = out[get_global_id(0)] * 3 + j; })";
  EXPECT_THAT(under({"trace"}, {"options", "-cl-opt-disable", "source", file("k.cl", source), "run"}).errors,
              HasSubstr("slow: kernel 'k' was not vectorised: it was built with -cl-opt-disable"));
  EXPECT_THAT(under({"trace"}, {"source", "k.cl", "run"}).errors,
              AllOf(HasSubstr("k (vectorised"), Not(HasSubstr("slow:"))));
}

TEST_P(CpuTrace, KeepsProcessesApartWhateverTheirNames) {
  const std::string name = "a\"b\\\n\xFF";
  std::filesystem::create_symlink(program("sample_application"), folder / name);
  EXPECT_EQ(cruller({"trace", "./" + name, "transfer", "8", "fork", "transfer", "8"}).status, 0);
  std::set<int> processes;
  for (const Json& slice : slicesOf(contentsOf("trace.json"), "call", "clEnqueueCopyBuffer")) {
    EXPECT_EQ(slice.at("tid"), slice.at("pid"));
    processes.insert(slice.at("pid").get<int>());
  }
  EXPECT_EQ(processes.size(), 2);
  EXPECT_EQ(Json::parse(contentsOf("trace.json")).at("traceEvents").at(0).at("args").at("name"), "a\"b\\\n\uFFFD");
}

TEST_P(CpuTrace, RefusesAnOutputThatItCannotWriteBeforeRunning) {
  const Outcome outcome = cruller({"trace", "-o", "missing/t.json", "echo", "ran"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.errors, HasSubstr("cannot write missing/t.json: No such file"));
}

}  // namespace
}  // namespace cruller::test
