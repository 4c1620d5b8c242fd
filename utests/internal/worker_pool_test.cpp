#include "support/worker_pool.hpp"

#include <gtest/gtest.h>

#include <ctime>

namespace cruller {
namespace {

using namespace std::chrono_literals;

TEST(WorkerPool, WorkersSleepAfterAnOwnerFinishesFirstWithSeatsToSpare) {
  const std::thread::id owner = std::this_thread::get_id();
  std::atomic<bool> isHelped = false;
  WorkerPool::compute().share(10'000, [&] {
    if (std::this_thread::get_id() == owner) {
      isHelped.wait(false);
    } else {
      isHelped = true;
      isHelped.notify_one();
      std::this_thread::sleep_for(20ms);
    }
  });
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(300ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);
}

TEST(WorkerPool, BriefWorkGetsHelpersOnlyWhenItKeepsComing) {
  const std::thread::id owner = std::this_thread::get_id();
  std::atomic<bool> isHelped = false;
  const auto offer = [&] {
    WorkerPool::compute().shareBrief(2, [&] {
      if (std::this_thread::get_id() != owner) isHelped = true;
      std::this_thread::sleep_for(2ms);
    });
  };
  for (int round = 0; round < 10; ++round) {
    std::this_thread::sleep_for(1ms);
    offer();
  }
  EXPECT_FALSE(isHelped);
  for (int round = 0; round < 5000 && !isHelped; ++round) offer();
  EXPECT_TRUE(isHelped);
}

}  // namespace
}  // namespace cruller
