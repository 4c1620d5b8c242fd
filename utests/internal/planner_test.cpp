#include "src/transfer/planner.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace cruller::transfer {
namespace {

backend::Capabilities device(bool coalesces) {
  backend::Capabilities capabilities;
  capabilities.coalescesAccesses = coalesces;
  capabilities.cacheBytes = 32 * kMiB;
  return capabilities;
}

std::set<uint64_t> bytesOf(const Surface& surface, const Extent& extent) {
  std::set<uint64_t> bytes;
  for (uint64_t index = 0; index < extent.bytes(); ++index) {
    bytes.insert(
        surface
            .at({index % extent.rowBytes, index / extent.rowBytes % extent.rows, index / extent.rowBytes / extent.rows})
            .start);
  }
  return bytes;
}

Copy randomCopy(std::mt19937& random) {
  const Extent extent{1 + (random() % 5), 1 + (random() % 4), 1 + (random() % 3)};
  const auto surface = [&] {
    const uint64_t rowPitch = extent.rowBytes + (random() % 3 * (random() % 4));
    return Surface{random() % 60, rowPitch, rowPitch * (extent.rows + (random() % 2))};
  };
  return {surface(), surface(), extent};
}

TEST(Planner, EachAddressPitchAndTheRowLengthLimitTheAlignment) {
  using enum InternalKernel;
  for (size_t field = 0; field < 7; ++field) {
    for (const auto& [extra, expected] : {std::pair(16, BufferToImage3DAlign16), std::pair(8, BufferToImage3DAlign4),
                                          std::pair(2, BufferToImage3DUnaligned)}) {
      std::array<uint64_t, 7> values{4096, 256, 4096, 8 * kGiB, 128, 2048, 64};
      values[field] += extra;
      const Copy copy{{values[0], values[1], values[2]}, {values[3], values[4], values[5]}, {values[6], 2, 2}};
      EXPECT_EQ(planCopy(copy, Side::Image, Side::Buffer, device(true)).kernel, expected) << "field " << field;
    }
  }
}

TEST(Planner, PitchesThatAreNeverUsedDoNotMatter) {
  EXPECT_EQ(planCopy({{0, 16, 33}, {64, 32, 65}, {16, 2, 1}}, Side::Buffer, Side::Image, device(false)).kernel,
            InternalKernel::ImageToBuffer2DAlign16);
}

TEST(Planner, AHugeCopyIsCutIntoLaunchesThatCountIn32Bits) {
  const Plan plan = planCopy({{1}, {100 * kGiB}, {(5 * kGiB) + 3}}, Side::Buffer, Side::Buffer, device(true));
  ASSERT_EQ(plan.launches.size(), 6);
  EXPECT_EQ(plan.launches.back().destination, (5 * kGiB) + 1);
  EXPECT_EQ(plan.launches.back().source, 105 * kGiB);
  EXPECT_EQ(plan.launches.back().walk.rowBytes, 3);
}

TEST(Planner, OnlyLargeTransfersWritePastTheCache) {
  const auto cached = [](uint64_t bytes) {
    return planCopy({{0}, {kGiB}, {bytes}}, Side::Buffer, Side::Buffer, device(false)).launches[0].walk.cachedItems;
  };
  EXPECT_EQ(cached(kMiB), kCachePeriod);
  EXPECT_EQ(cached(512 * kMiB), 0);
}

TEST(Planner, ASourceThatFillsTheCacheLeavesNoRoomForWrites) {
  const Extent extent{32 * kMiB};
  const std::array<std::byte, 1> pattern{};
  EXPECT_EQ(planCopy({{0}, {kGiB}, extent}, Side::Buffer, Side::Buffer, device(false)).launches[0].walk.cachedItems, 0);
  EXPECT_EQ(planFill({0}, extent, Side::Buffer, pattern, device(false)).launches[0].walk.cachedItems, 12);
}

TEST(Planner, OnlyFillsOfLongRaggedRowsTakeTheEndsFirst) {
  const auto endChunks = [](uint64_t start, uint64_t rowBytes) {
    const std::array<std::byte, 1> pattern{};
    return planFill({start, 1024}, {rowBytes, 10}, Side::Image, pattern, device(true)).launches[0].walk.endChunks;
  };
  EXPECT_EQ(endChunks(1, 1000), 10 / kCoalescedParts * kEndChunksPerRow);
  EXPECT_EQ(endChunks(1, 100), 0);
  EXPECT_EQ(endChunks(32, 960), 0);
  EXPECT_EQ(planCopy({{1, 1024}, {kGiB, 1024}, {1000, 10}}, Side::Image, Side::Image, device(true))
                .launches[0]
                .walk.endChunks,
            0);
}

TEST(Planner, ACopyEngineTakesAllButManyCloseRowsAndPitchesThatItCannotDescribe) {
  const auto upload = [](const Surface& host, const Extent& extent) {
    return suitsCopyEngine({{0, 4096, 4096 * extent.rows}, host, extent}, true);
  };
  const auto download = [](const Surface& host, const Extent& extent) {
    return suitsCopyEngine({host, {0, 4096, 4096 * extent.rows}, extent}, false);
  };
  EXPECT_TRUE(upload({}, {1}));
  EXPECT_TRUE(upload({0, 9}, {9, 100}));
  EXPECT_FALSE(upload({0, 4}, {4, 1000}));
  EXPECT_TRUE(upload({0, 1024}, {9, 100'000}));
  EXPECT_FALSE(upload({0, 9}, {9, 100'000}));
  EXPECT_FALSE(upload({0, 64, 192}, {64, 3, 400}));
  EXPECT_TRUE(download({0, 9}, {9, 100'000}));
  EXPECT_TRUE(download({8, 16}, {16, 100'000}));
  EXPECT_FALSE(download({0, 16}, {16, 100'000}));
  EXPECT_FALSE(download({0, 2 * kGiB}, {16, 2}));
  EXPECT_FALSE(upload({0, 1000, 2004}, {16, 2, 2}));
}

TEST(Regions, EitherKindOfStoreWritesTheBoxAndNothingElse) {
  std::mt19937 random(5);
  std::vector<unsigned char> source(64 * kKiB);
  std::ranges::generate(source, std::ref(random));
  for (int round = 0; round < 900; ++round) {
    const uint64_t unit = round % 3 == 0 ? 16 : 1;
    const uint64_t rowBytes = roundUp(1 + (random() % (round % 2 == 0 ? 140 : 2100)), unit);
    const Extent extent{rowBytes, 1 + (random() % (6000 / rowBytes)), 1 + (random() % 4)};
    const auto randomSurface = [&] {
      const uint64_t rowPitch = rowBytes + (random() % 2);
      return Surface{roundUp(random() % 64, unit), rowPitch, rowPitch * (extent.rows + (random() % 2))};
    };
    const Surface to = randomSurface();
    const Surface from = randomSurface();
    std::vector<unsigned char> expected(source.size());
    for (uint64_t row = 0; row < extent.rows * extent.slices; ++row) {
      const Size3 origin{0, row % extent.rows, row / extent.rows};
      std::copy_n(&source[from.at(origin).start], rowBytes, &expected[to.at(origin).start]);
    }
    for (const Stores stores : {Stores::Cached, Stores::Streaming}) {
      std::vector<unsigned char> found(source.size());
      copyOnHost({to.plus(reinterpret_cast<uint64_t>(found.data())),
                  from.plus(reinterpret_cast<uint64_t>(source.data())), extent},
                 stores);
      ASSERT_EQ(found, expected) << "round " << round;
    }
  }
}

TEST(Regions, OverlapAndPiecesAgreeWithCountingBytes) {
  std::mt19937 random(3);
  for (int round = 0; round < 3000; ++round) {
    const Copy copy = randomCopy(random);
    const std::set<uint64_t> written = bytesOf(copy.destination, copy.extent);
    const std::set<uint64_t> read = bytesOf(copy.source, copy.extent);
    ASSERT_EQ(overlaps(copy), std::ranges::any_of(written, [&](uint64_t byte) { return read.contains(byte); }))
        << "round " << round;

    const uint64_t limit = 1 + (random() % 20);
    const Pieces pieces(copy, limit);
    std::set<uint64_t> covered;
    uint64_t total = 0;
    for (uint64_t index = 0; index < pieces.count(); ++index) {
      ASSERT_LE(pieces[index].extent.bytes(), limit);
      total += pieces[index].extent.bytes();
      covered.merge(bytesOf(pieces[index].destination, pieces[index].extent));
    }
    ASSERT_EQ(covered, written) << "round " << round;
    ASSERT_EQ(total, written.size());
  }
}

TEST(HostCopy, ARowMayOverlapItsSource) {
  constexpr size_t kCount = 3000;
  for (const auto& [to, from] : {std::pair(1, 0), std::pair(1025, 0), std::pair(0, 1023)}) {
    std::vector<int> words(2 * kCount);
    std::ranges::iota(words, 0);
    const auto address = [&](int index) { return reinterpret_cast<uint64_t>(&words[index]); };
    copyOnHost({{address(to)}, {address(from)}, {kCount * sizeof(int)}});
    for (size_t index = 0; index < kCount; ++index) ASSERT_EQ(words[to + index], from + index) << to;
  }
}

}  // namespace
}  // namespace cruller::transfer
