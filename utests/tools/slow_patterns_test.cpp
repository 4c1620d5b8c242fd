#include "tools/slow_patterns.hpp"

#include "utests/tools/fixture.hpp"

namespace cruller::test {
namespace {

using records::Activity;
using testing::IsEmpty;

constexpr uint64_t kSecond = 1'000'000'000;

Words patternsOf(Activity activity, int times = 1, uint64_t allWork = kSecond) {
  activity.queue = 1;
  activity.end = kSecond / 10;
  tools::SlowPatterns patterns;
  for (int turn = 0; turn < times; ++turn) patterns.add(1, activity);
  return patterns.found(allWork);
}

Activity launchOf(size_t global, size_t local) {
  Activity kernel;
  kernel.kind = Activity::Kind::Kernel;
  kernel.global = {global, 1, 1};
  kernel.local = {local, 1, 1};
  kernel.computeUnits = 132;
  kernel.groupSizeMultiple = 32;
  return kernel;
}

Activity transferBy(records::Route route, const char* kernel = "") {
  Activity transfer;
  transfer.kind = Activity::Kind::Transfer;
  transfer.bytes = kMiB;
  transfer.route = route;
  transfer.detail = kernel;
  return transfer;
}

TEST(SlowPatterns, GroupsThatLeaveTheDeviceIdle) {
  EXPECT_THAT(patternsOf(launchOf(kMiB, 256)), IsEmpty());
  EXPECT_THAT(patternsOf(launchOf(kMiB, 4)), ElementsAre(HasSubstr("groups of 4 work-items")));
  EXPECT_THAT(patternsOf(launchOf(4096, 1024)), ElementsAre(HasSubstr("too few groups")));
}

TEST(SlowPatterns, SlowPathsOfTransfers) {
  EXPECT_THAT(patternsOf(transferBy(records::Route::Kernel, "copy_buffer_align16")), IsEmpty());
  EXPECT_THAT(patternsOf(transferBy(records::Route::Kernel, "copy_buffer_unaligned")),
              ElementsAre(HasSubstr("unaligned")));
  EXPECT_THAT(patternsOf(transferBy(records::Route::Staged)), ElementsAre(HasSubstr("pageable")));
}

TEST(SlowPatterns, MigrationOnlyWhenItRecurs) {
  Activity migration;
  migration.kind = Activity::Kind::Migration;
  EXPECT_THAT(patternsOf(migration), IsEmpty());
  EXPECT_THAT(patternsOf(migration, 4), ElementsAre(HasSubstr("between devices")));
}

TEST(SlowPatterns, WhatTookLittleOfTheTimeGoesUnmentioned) {
  EXPECT_THAT(patternsOf(launchOf(kMiB, 4), 1, 100 * kSecond), IsEmpty());
}

}  // namespace
}  // namespace cruller::test
