#include "support/recycling.hpp"

#include <gmock/gmock.h>

#include <random>
#include <thread>

namespace cruller {
namespace {

TEST(Recycling, BlocksKeepTheirContentsWhicheverThreadFreesOthers) {
  std::mt19937 random(7);
  std::vector<RecycledVector<size_t>> blocks(300);
  const auto churn = [&] {
    for (int step = 0; step < 5000; ++step) {
      const size_t index = random() % blocks.size();
      ASSERT_THAT(blocks[index], testing::Each(index));
      blocks[index] = RecycledVector<size_t>(random() % 150, index);
    }
  };
  for (int round = 0; round < 3; ++round) {
    churn();
    std::thread(churn).join();
  }
}

}  // namespace
}  // namespace cruller
