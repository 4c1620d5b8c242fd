#pragma once

#include <functional>
#include <memory>

#include "benchmark/target.hpp"

namespace cruller::bench {

/// A case, set up on one target.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Does the timed work once, to its end.
  virtual void run() = 0;
  /// Throws if the work has given a wrong result.
  virtual void verify() = 0;
};

/// What limits a case when it is large. Cases of one kind are compared with one ceiling.
enum class Bound : uint8_t { None, Copy, Fill, Transfer };

struct Case {
  std::string name;
  std::function<std::unique_ptr<Trial>(const Target&)> prepare;
  bool isInGeomean = true;
  uint64_t bytes = 0;  ///< Delivered by one run; zero where throughput means nothing.
  Bound bound = Bound::None;
  unsigned operations = 1;  ///< In one run. Times are given for each.
  /// It is there to find the ceiling of its bound, not to compare drivers.
  bool isCeiling = false;
};

struct SuiteOptions {
  bool isGpu = false;
  bool isQuick = false;      ///< Only the cases of the geomean.
  unsigned randomCases = 0;  ///< In place of the usual ones.
  uint64_t seed = 1;
};

std::vector<Case> copySuite(const SuiteOptions& options);
std::vector<Case> callSuite(const SuiteOptions& options);
std::vector<Case> kernelSuite(const SuiteOptions& options);
std::vector<Case> featureSuite(const SuiteOptions& options);
std::vector<Case> buildSuite(const SuiteOptions& options);

}  // namespace cruller::bench
