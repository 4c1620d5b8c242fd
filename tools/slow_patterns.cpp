#include "tools/slow_patterns.hpp"

#include <algorithm>

#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

using records::Activity;
using records::Route;

constexpr uint64_t kLeastNanoseconds = 100'000;
constexpr uint64_t kLeastPercent = 1;
constexpr uint64_t kMany = 200;
constexpr uint64_t kFewWorkItems = 1024;
constexpr uint64_t kTinyBytes = 4 * kKiB;

}  // namespace

void SlowPatterns::add(uint32_t process, const Activity& activity) {
  if (activity.kind == Activity::Kind::Kernel) addKernel(activity);
  if (activity.kind == Activity::Kind::Transfer) addTransfer(activity);
  if (activity.kind == Activity::Kind::Migration)
    note(activity, "memory keeps moving between devices; keep each buffer's commands on one device", 4);
  if (activity.kind == Activity::Kind::Build && activity.fingerprint != 0 &&
      ++builds_[{process, activity.device, activity.fingerprint}] > 1) {
    note(activity, format("the program of '{}' is built again and again; build it once and keep it", activity.name), 2);
  }
}

void SlowPatterns::addKernel(const Activity& kernel) {
  const uint64_t items = volume(kernel.global);
  if (items < kFewWorkItems) {
    note(kernel, format("kernel '{}' is launched many times with few work-items; give each launch more", kernel.name),
         kMany);
  }
  if (items > 1 && kernel.detail.starts_with("not vectorised"))
    note(kernel, format("kernel '{}' was {}", kernel.name, kernel.detail));
  const uint64_t groupSize = volume(kernel.local);
  if (groupSize < kernel.groupSizeMultiple && items > groupSize) {
    note(kernel, format("kernel '{}' has groups of {}, but the device runs {} together; make the groups larger",
                        kernel.name, counted(groupSize, "work-item"), kernel.groupSizeMultiple));
  }
  if (divideUp(items, groupSize) * 2 <= kernel.computeUnits) {
    note(kernel,
         format("kernel '{}' has too few groups for the device's {} compute units", kernel.name, kernel.computeUnits));
  }
}

void SlowPatterns::addTransfer(const Activity& transfer) {
  if (transfer.queue == 0) return;
  if (transfer.bytes <= kTinyBytes)
    note(transfer, format("'{}' is used many times for 4 KiB or less; move more at once", transfer.name), kMany);
  if (transfer.route == Route::Staged) {
    note(transfer, format("'{}' is staged, because the host's memory is pageable; use the mapped memory of a "
                          "CL_MEM_ALLOC_HOST_PTR buffer",
                          transfer.name));
  }
  if (transfer.route == Route::Kernel && transfer.detail.ends_with("unaligned")) {
    note(transfer,
         format("'{}' takes the unaligned path; make addresses, sizes and pitches multiples of 16", transfer.name));
  }
}

void SlowPatterns::note(const Activity& activity, const std::string& sentence, uint64_t leastCount) {
  Pattern& pattern = patterns_[sentence];
  pattern.tally.add(activity.start, activity.end);
  pattern.leastCount = leastCount;
}

std::vector<std::string> SlowPatterns::found(uint64_t workNanoseconds) const {
  std::multimap<uint64_t, std::string, std::greater<>> byTime;
  for (const auto& [sentence, pattern] : patterns_) {
    const auto& [count, nanoseconds, bytes] = pattern.tally;
    // What is done many times costs mostly in the calls and waits around it, which its own time leaves out.
    const bool matters =
        pattern.leastCount > 1 || nanoseconds >= std::max(kLeastNanoseconds, workNanoseconds / 100 * kLeastPercent);
    if (count >= pattern.leastCount && matters)
      byTime.emplace(nanoseconds, format("{} ({}, {})", sentence, counted(count, "time"), durationText(nanoseconds)));
  }
  std::vector<std::string> sentences;
  for (const auto& [time, sentence] : byTime) sentences.push_back(sentence);
  return sentences;
}

}  // namespace cruller::tools
