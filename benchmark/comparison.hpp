#pragma once

#include <map>
#include <optional>

#include "benchmark/case.hpp"

namespace cruller::bench {

struct Measurement {
  std::optional<double> seconds;  ///< The median for one operation. None if the case failed.
  std::string failure;
};

struct Row {
  Case what;
  std::vector<Measurement> byTarget;
};

/// One suite's results on the targets that share a kind of device. Cruller's comes first, if it is there.
struct Comparison {
  /// No case counts for more than this in a geomean.
  static constexpr double kRatioCap = 8;

  std::string suite;
  std::vector<Target> targets;
  std::vector<Row> rows;

  /// Times a case on each target in turn, and adds its row.
  const Row& measure(const Case& what);

  /// The first target's speed over the fastest other's.
  [[nodiscard]] static std::optional<double> ratio(const Row& row);
  [[nodiscard]] static std::optional<double> bytesPerSecond(const Row& row, size_t target);
  /// The best rate that any target reached in a ceiling case of this bound.
  [[nodiscard]] std::optional<double> ceiling(Bound bound) const;
  [[nodiscard]] std::optional<double> shareOfCeiling(const Row& row) const;
  [[nodiscard]] std::optional<double> geomean() const;
  [[nodiscard]] const Row* worstRow() const;
  [[nodiscard]] bool crullerFailed() const;
};

}  // namespace cruller::bench
