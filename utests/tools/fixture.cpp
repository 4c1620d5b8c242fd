#include "utests/tools/fixture.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <iterator>
#include <spirv-tools/libspirv.hpp>

#include "support/whole_file.hpp"

namespace cruller::test {

namespace fs = std::filesystem;

std::vector<int> Outcome::numbers() const {
  std::istringstream lines(out);
  return {std::istream_iterator<int>(lines), {}};
}

void ToolTest::SetUp() {
  ASSERT_FALSE(bench::allDevices().empty()) << "the loader did not find the driver";
  if (!findDevice(GetParam())) GTEST_SKIP() << "there is no " << GetParam() << " device";
  std::string path = fs::temp_directory_path() / "cruller tool-XXXXXX";
  ASSERT_NE(mkdtemp(path.data()), nullptr);
  folder = path;
  fs::create_directory(folder / "temporary");
}

void ToolTest::TearDown() {
  if (folder.empty()) return;
  EXPECT_TRUE(fs::is_empty(folder / "temporary")) << "a tool left its temporary files behind";
  fs::remove_all(folder);
}

std::string ToolTest::file(const std::string& name, std::string_view contents) const {
  fs::create_directories((folder / name).parent_path());
  writeFile(folder / name, contents);
  return name;
}

std::string ToolTest::contentsOf(const std::string& name) const { return readFile(folder / name); }

std::string ToolTest::spirvFile() const {
  std::vector<uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0)
                  .Assemble(R"(
      OpCapability Addresses  OpCapability Kernel  OpCapability Int64
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k"
      OpDecorate %c SpecId 1
      %void = OpTypeVoid  %int = OpTypeInt 32 0  %long = OpTypeInt 64 0
      %pointer = OpTypePointer CrossWorkgroup %int  %type = OpTypeFunction %void %pointer
      %c = OpSpecConstant %long 0  %seven = OpConstant %int 7  %back = OpConstant %long 1
      %k = OpFunction %void None %type  %out = OpFunctionParameter %pointer  %entry = OpLabel
      %index = OpISub %long %c %back
      %last = OpPtrAccessChain %pointer %out %index  OpStore %last %seven
      %beyond = OpPtrAccessChain %pointer %out %c  %value = OpLoad %int %beyond  OpStore %out %value
      OpReturn  OpFunctionEnd)",
                            &words));
  return file("k.spv", {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
}

std::string ToolTest::program(const char* name) { return fs::read_symlink("/proc/self/exe").replace_filename(name); }

Outcome ToolTest::run(const Words& command, const char* devices) const {
  Words words{"env", format("CRULLER_DEVICES={}", devices != nullptr ? devices : GetParam()),
              "TMPDIR=" + (folder / "temporary").string()};
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  EXPECT_EQ(posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contentsOf("stdout"), contentsOf("stderr")};
}

Outcome ToolTest::cruller(Words arguments, const char* devices) const {
  arguments.insert(arguments.begin(), program("cruller"));
  return run(arguments, devices);
}

Outcome ToolTest::plainly(Words steps) const {
  steps.insert(steps.begin(), program("sample_application"));
  return run(steps);
}

Outcome ToolTest::under(Words tool, const Words& steps) const {
  tool.insert(tool.end(), {"--", program("sample_application")});
  tool.insert(tool.end(), steps.begin(), steps.end());
  return cruller(tool);
}

}  // namespace cruller::test
