#pragma once

#include <filesystem>

#include "utests/driver/fixture.hpp"

namespace cruller::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Not;
using Words = std::vector<std::string>;

struct Outcome {
  int status;
  std::string out;
  std::string errors;

  /// The standard output, a number to a line.
  [[nodiscard]] std::vector<int> numbers() const;
};

/// A test that runs the `cruller` beside this program, in a folder of its own, with only one device showing.
class ToolTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Makes a file in the test's folder, and returns its name.
  std::string file(const std::string& name, std::string_view contents) const;
  [[nodiscard]] std::string contentsOf(const std::string& name) const;
  /// A module whose kernel `k` does `out[c - 1] = 7; out[0] = out[c];`, where c is specialisation constant 1.
  [[nodiscard]] std::string spirvFile() const;

  /// A program beside this one.
  static std::string program(const char* name);
  /// With CRULLER_DEVICES set to `devices`, or else to the test's device.
  Outcome run(const Words& command, const char* devices = nullptr) const;
  Outcome cruller(Words arguments, const char* devices = nullptr) const;
  /// `sample_application STEPS...`.
  Outcome plainly(Words steps) const;
  /// `cruller TOOL... -- sample_application STEPS...`.
  Outcome under(Words tool, const Words& steps) const;

  std::filesystem::path folder;
};

#define TOOL_SUITE(Name, ...) \
  using Name = ToolTest;      \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::Values(__VA_ARGS__), [](const auto& which) { return which.param; })

}  // namespace cruller::test
