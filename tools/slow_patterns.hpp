#pragma once

#include <vector>

#include "tools/time_summary.hpp"

namespace cruller::tools {

/// Looks through a trace for ways of using OpenCL that are known to be slow.
class SlowPatterns {
 public:
  void add(uint32_t process, const records::Activity& activity);

  /// A sentence for each that took a share of `workNanoseconds` worth mentioning, the most costly first.
  [[nodiscard]] std::vector<std::string> found(uint64_t workNanoseconds) const;

 private:
  struct Pattern {
    Tally tally;
    uint64_t leastCount = 0;
  };
  /// It is a pattern only once it has happened `leastCount` times.
  void note(const records::Activity& activity, const std::string& sentence, uint64_t leastCount = 1);
  void addKernel(const records::Activity& kernel);
  void addTransfer(const records::Activity& transfer);

  std::map<std::string, Pattern> patterns_;
  std::map<std::tuple<uint32_t, std::string, uint64_t>, uint64_t> builds_;
};

}  // namespace cruller::tools
