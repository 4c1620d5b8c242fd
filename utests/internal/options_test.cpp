#include "backend/compiler/options.hpp"

#include <gmock/gmock.h>

namespace cruller::compiler {
namespace {

using testing::ElementsAre;

std::vector<std::string> argumentsOf(std::string_view text) {
  return parseOptions(text, Step::Build).frontEndArguments;
}

TEST(Options, AreSplitAtAnyWhiteSpaceOutsideQuotes) {
  EXPECT_THAT(argumentsOf("\xEF\xBB\xBF -DA=1\t-D B\r\n-I\"/a b\" -I '/c d' -I/e\\ f"),
              ElementsAre("-DA=1", "-D", "B", "-I/a b", "-I", "/c d", "-I/e f"));
  EXPECT_THAT(argumentsOf(" \n"), ElementsAre());
}

TEST(Options, MacroValuesMeetNoShell) {
  EXPECT_THAT(
      argumentsOf(R"x(-D XM2S(x)=#x -DF(a,b)=f(a,b);$HOME*`id` -DE="a + b" -DS=\"text\" -DC='a' -DN='\n' -IC:\inc)x"),
      ElementsAre("-D", "XM2S(x)=#x", "-DF(a,b)=f(a,b);$HOME*`id`", "-DE=a + b", "-DS=\"text\"", "-DC='a'", "-DN='\\n'",
                  "-IC:\\inc"));
}

TEST(Options, HintsForOtherCompilersAreDropped) {
  EXPECT_THAT(argumentsOf("-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-strict-aliasing -cl-std=cl1.1"),
              ElementsAre("-cl-std=CL1.1"));
}

TEST(Options, AnythingElseIsRefused) {
  for (const char* text :
       {"-load plugin.so", "-o out", "file.cl", "-D", "-I\"open", "-cl-std=CL9.9", "-create-library", "@file"}) {
    EXPECT_THROW(argumentsOf(text), InvalidOptions) << text;
  }
  EXPECT_THROW(parseOptions("-DA", Step::Link), InvalidOptions);
  EXPECT_THROW(parseOptions("-enable-link-options", Step::Link), InvalidOptions);
  EXPECT_TRUE(parseOptions("-create-library -enable-link-options", Step::Link).createLibrary);
}

}  // namespace
}  // namespace cruller::compiler
