#include <gtest/gtest.h>

#include "backend/abi.h"
#include "backend/printf_format.hpp"

namespace cruller::backend {
namespace {

template <typename T>
std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string record(const std::string& format, const std::string& values) {
  const std::string body = format + '\0' + values;
  return bytesOf(static_cast<uint32_t>(body.size() + 4)) + body;
}

const std::string kSeven = bytesOf(abi::PrintfValue{abi::kPrintfInteger, 4, 1}) + bytesOf(7);

TEST(Printf, ConversionsAreListedInOrder) { EXPECT_EQ(printfConversions("%5d%% %#.3v4hlf %q %s%"), "dfs"); }

TEST(Printf, WhatCannotBeFormattedIsPrintedAsWritten) {
  EXPECT_EQ(formatPrintfRecords(record("%s %f %n %*d %d %d", kSeven + kSeven + kSeven)), "%s %f %n %*d 7 %d");
  EXPECT_EQ(formatPrintfRecords(record("%9999999999d", kSeven)), "%9999999999d");
}

TEST(Printf, AZeroLengthEndsTheRecords) {
  EXPECT_EQ(formatPrintfRecords(record("a", "") + bytesOf(0) + record("b", "")), "a");
}

}  // namespace
}  // namespace cruller::backend
