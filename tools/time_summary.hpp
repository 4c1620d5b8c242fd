#pragma once

#include <map>

#include "records/records.hpp"

namespace cruller::tools {

/// How often something happened, and what it took in all.
struct Tally {
  uint64_t count = 0;
  uint64_t nanoseconds = 0;
  uint64_t bytes = 0;

  void add(uint64_t start, uint64_t end, uint64_t moved = 0) {
    ++count;
    nanoseconds += end - start;
    bytes += moved;
  }
};

/// Adds up where a trace's time went.
class TimeSummary {
 public:
  void add(const records::Call& call);
  void add(const records::Activity& activity);

  /// All but the calls, which mostly contain it or wait for it.
  [[nodiscard]] uint64_t workNanoseconds() const { return workNanoseconds_; }
  /// A table, with the largest items of each kind.
  [[nodiscard]] std::string text() const;

 private:
  struct Section {
    Tally total;
    std::map<std::string, Tally> items;
  };
  void add(std::string_view section, const std::string& item, uint64_t start, uint64_t end, uint64_t bytes);

  std::map<std::string_view, Section> sections_;
  uint64_t workNanoseconds_ = 0;
};

}  // namespace cruller::tools
