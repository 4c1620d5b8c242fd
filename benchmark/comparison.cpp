#include "benchmark/comparison.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

namespace cruller::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The targets take turns, so that a change in the machine's mood falls on all of them.
constexpr int kRounds = 3;
constexpr auto kTurn = 25ms;
// Lets the previous driver's threads stop spinning.
constexpr auto kPause = 3ms;

void sample(Trial& trial, std::vector<double>& seconds) {
  std::this_thread::sleep_for(kPause);
  const Clock::time_point start = Clock::now();
  for (Clock::time_point before = start; before - start < kTurn;) {
    trial.run();
    const Clock::time_point after = Clock::now();
    seconds.push_back(std::chrono::duration<double>(after - before).count());
    before = after;
  }
}

}  // namespace

const Row& Comparison::measure(const Case& what) {
  Row& row = rows.emplace_back(Row{what, std::vector<Measurement>(targets.size())});
  std::vector<std::unique_ptr<Trial>> trials(targets.size());
  std::vector<std::vector<double>> samples(targets.size());
  const auto forEachTarget = [&](const auto& step) {
    for (size_t index = 0; index < targets.size(); ++index) {
      try {
        if (row.byTarget[index].failure.empty()) step(index);
      } catch (const std::exception& error) {
        row.byTarget[index].failure = describe(error);
      }
    }
  };
  forEachTarget([&](size_t index) {
    trials[index] = what.prepare(targets[index]);
    trials[index]->run();
  });
  for (int round = 0; round < kRounds; ++round)
    forEachTarget([&](size_t index) { sample(*trials[index], samples[index]); });
  forEachTarget([&](size_t index) {
    trials[index]->verify();
    std::ranges::sort(samples[index]);
    row.byTarget[index].seconds = samples[index][samples[index].size() / 2] / what.operations;
  });
  return row;
}

std::optional<double> Comparison::ratio(const Row& row) {
  const std::optional<double> own = row.byTarget.front().seconds;
  double fastest = INFINITY;
  for (size_t peer = 1; peer < row.byTarget.size(); ++peer)
    fastest = std::min(fastest, row.byTarget[peer].seconds.value_or(INFINITY));
  if (!own || std::isinf(fastest) || row.what.isCeiling) return std::nullopt;
  return fastest / *own;
}

std::optional<double> Comparison::bytesPerSecond(const Row& row, size_t target) {
  const std::optional<double> seconds = row.byTarget[target].seconds;
  if (!seconds || row.what.bytes == 0) return std::nullopt;
  return static_cast<double>(row.what.bytes) / *seconds;
}

std::optional<double> Comparison::ceiling(Bound bound) const {
  std::optional<double> best;
  for (const Row& row : rows) {
    for (size_t target = 0; row.what.isCeiling && row.what.bound == bound && target < targets.size(); ++target) {
      best = std::max(best, bytesPerSecond(row, target));
    }
  }
  return best;
}

std::optional<double> Comparison::shareOfCeiling(const Row& row) const {
  const std::optional<double> rate = bytesPerSecond(row, 0);
  const std::optional<double> limit = ceiling(row.what.bound);
  return rate && limit ? std::optional(*rate / *limit) : std::nullopt;
}

std::optional<double> Comparison::geomean() const {
  double sum = 0;
  int count = 0;
  for (const Row& row : rows) {
    const std::optional<double> each = row.what.isInGeomean ? ratio(row) : std::nullopt;
    if (!each) continue;
    sum += std::log(std::min(*each, kRatioCap));
    ++count;
  }
  return count > 0 ? std::optional(std::exp(sum / count)) : std::nullopt;
}

const Row* Comparison::worstRow() const {
  const auto worst = std::ranges::min_element(rows, {}, [](const Row& row) { return ratio(row).value_or(INFINITY); });
  return worst != rows.end() && ratio(*worst) ? &*worst : nullptr;
}

bool Comparison::crullerFailed() const {
  return targets.front().isCruller() &&
         std::ranges::any_of(rows, [](const Row& row) { return !row.byTarget.front().seconds; });
}

}  // namespace cruller::bench
