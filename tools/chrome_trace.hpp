#pragma once

#include <ostream>
#include <set>
#include <vector>

#include "records/journal.hpp"

namespace cruller::tools {

/// How the trace and its summary name an activity's kind, and the way that a transfer took.
std::string_view categoryOf(records::Activity::Kind kind);
std::string pathOf(const records::Activity& transfer);

/// Writes records in Chrome's Trace Event format: a track for each thread, and for each queue.
class ChromeTrace {
 public:
  /// Times count from `origin`.
  ChromeTrace(std::ostream& out, uint64_t origin);

  void add(const records::Process& process, const records::Call& call);
  void add(const records::Process& process, const records::Activity& activity);
  void finish();

 private:
  /// Slices on one track have to nest, so commands that overlap take several.
  struct Track {
    uint32_t id;
    uint64_t busyUntil;
  };
  struct Queue {
    size_t number;
    std::vector<Track> tracks;
  };

  uint32_t trackFor(const records::Process& process, const records::Activity& command);
  /// `rest` is further members, each after a comma.
  void write(const records::Process& process, uint32_t track, char phase, std::string_view name, std::string_view rest);
  void writeSlice(const records::Process& process, uint32_t track, std::string_view category, std::string_view name,
                  uint64_t start, uint64_t end, std::string_view rest);
  [[nodiscard]] std::string timeText(uint64_t time) const;

  std::ostream& out_;
  uint64_t origin_;
  const char* separator_ = "";
  std::set<uint32_t> processes_;
  std::map<std::tuple<uint32_t, uint64_t, std::string>, Queue> queues_;
  uint32_t nextTrack_ = 1U << 30;  ///< Beyond the numbers of threads.
  uint64_t nextFlow_ = 1;
};

}  // namespace cruller::tools
