#include "tools/time_summary.hpp"

#include <algorithm>

#include "tools/chrome_trace.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

using records::Activity;

constexpr size_t kItemsShown = 5;
constexpr std::string_view kCalls = "API calls, with the time that they waited";

std::string row(const std::string& label, const Tally& tally) {
  const std::string moved = tally.bytes == 0 ? "" : ", " + sizeText(tally.bytes);
  return format("{:>11} {:>8}  {}{}\n", durationText(tally.nanoseconds), tally.count, printable(label), moved);
}

/// The entries of a map, those that took longest first.
template <typename Map, typename Time>
auto longestFirst(const Map& map, const Time& timeOf) {
  std::vector<const typename Map::value_type*> entries;
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::stable_sort(entries, std::greater(), [&](const auto* entry) { return timeOf(*entry); });
  return entries;
}

}  // namespace

void TimeSummary::add(const records::Call& call) { add(kCalls, call.name, call.start, call.end, 0); }

void TimeSummary::add(const Activity& activity) {
  // The transfers that a migration is made of are counted themselves.
  if (activity.kind == Activity::Kind::Migration) return;
  const std::string how = activity.kind == Activity::Kind::Transfer ? pathOf(activity) : activity.detail;
  add(categoryOf(activity.kind), how.empty() ? activity.name : format("{} ({})", activity.name, how), activity.start,
      activity.end, activity.bytes);
  workNanoseconds_ += activity.end - activity.start;
}

void TimeSummary::add(std::string_view section, const std::string& item, uint64_t start, uint64_t end, uint64_t bytes) {
  sections_[section].total.add(start, end, bytes);
  sections_[section].items[item].add(start, end, bytes);
}

std::string TimeSummary::text() const {
  std::string text = format("{:>11} {:>8}\n", "time", "count");
  const auto workOf = [](const auto& section) {
    return section.first == kCalls ? 0 : section.second.total.nanoseconds + 1;
  };
  for (const auto* section : longestFirst(sections_, workOf)) {
    text += row(std::string(section->first), section->second.total);
    auto items = longestFirst(section->second.items, [](const auto& item) { return item.second.nanoseconds; });
    items.resize(std::min(items.size(), kItemsShown));
    for (const auto* item : items) text += row("  " + item->first, item->second);
  }
  return text;
}

}  // namespace cruller::tools
