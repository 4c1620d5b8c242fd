#include "tools/chrome_trace.hpp"

#include <nlohmann/json.hpp>

#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

using Json = nlohmann::json;
using records::Activity;
using records::Process;
using records::Route;

std::string textOf(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string argumentsText(const Json& arguments) { return R"(,"args":)" + textOf(arguments); }

std::string microsecondsText(uint64_t nanoseconds) {
  return format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

Json argumentsOf(const Activity& activity) {
  Json arguments = Json::object();
  if (!activity.device.empty()) arguments["device"] = activity.device;
  if (activity.kind == Activity::Kind::Transfer) {
    arguments.update({{"bytes", activity.bytes}, {"path", pathOf(activity)}});
  } else if (!activity.detail.empty()) {
    arguments["code"] = activity.detail;
  }
  if (activity.kind == Activity::Kind::Kernel)
    arguments.update({{"global size", extentText(activity.global)}, {"local size", extentText(activity.local)}});
  return arguments;
}

}  // namespace

std::string_view categoryOf(Activity::Kind kind) {
  switch (kind) {
    case Activity::Kind::Build: return "build";
    case Activity::Kind::MachineCode: return "machine code";
    case Activity::Kind::Kernel: return "kernel";
    case Activity::Kind::Transfer: return "transfer";
    case Activity::Kind::Migration: return "migration";
    case Activity::Kind::Other: break;
  }
  return "command";
}

std::string pathOf(const Activity& transfer) {
  switch (transfer.route) {
    case Route::InPlace: return "in place";
    case Route::HostCopy: return "host copy";
    case Route::Kernel: return transfer.detail;
    case Route::CopyEngine: return "copy engine";
    case Route::Bounce: return "pinned bounce block";
    case Route::Staged: return "staged from pageable memory";
    case Route::None: break;
  }
  return "";
}

ChromeTrace::ChromeTrace(std::ostream& out, uint64_t origin) : out_(out), origin_(origin) {
  out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
}

void ChromeTrace::finish() { out_ << "\n]}\n"; }

void ChromeTrace::add(const Process& process, const records::Call& call) {
  writeSlice(process, call.thread, "call", call.name, call.start, call.end, "");
}

void ChromeTrace::add(const Process& process, const Activity& activity) {
  const bool isCommand = activity.queue != 0;
  const uint32_t track = isCommand ? trackFor(process, activity) : activity.thread;
  writeSlice(process, track, categoryOf(activity.kind), activity.name, activity.start, activity.end,
             argumentsText(argumentsOf(activity)));
  if (!isCommand) return;
  // An arrow from the call that enqueued it.
  const std::string flow = format(R"(,"cat":"enqueue","id":{},"ts":)", nextFlow_++);
  write(process, activity.thread, 's', "enqueue", flow + timeText(activity.queued));
  write(process, track, 'f', "enqueue", R"(,"bp":"e")" + flow + timeText(activity.start));
}

uint32_t ChromeTrace::trackFor(const Process& process, const Activity& command) {
  Queue& queue =
      queues_.try_emplace({process.id, command.queue, command.device}, Queue{queues_.size() + 1, {}}).first->second;
  auto track = std::ranges::find_if(queue.tracks, [&](const Track& each) { return each.busyUntil <= command.start; });
  if (track == queue.tracks.end()) {
    track = queue.tracks.insert(track, {nextTrack_++, 0});
    write(process, track->id, 'M', "thread_name",
          argumentsText({{"name", format("queue {} on {}", queue.number, command.device)}}));
  }
  track->busyUntil = command.end;
  return track->id;
}

void ChromeTrace::write(const Process& process, uint32_t track, char phase, std::string_view name,
                        std::string_view rest) {
  if (processes_.insert(process.id).second)
    write(process, process.id, 'M', "process_name", argumentsText({{"name", process.name.data()}}));
  out_ << format(R"({}{}{{"ph":"{}","pid":{},"tid":{},"name":{}{}}})", std::exchange(separator_, ","), '\n', phase,
                 process.id, track, textOf(name), rest);
}

void ChromeTrace::writeSlice(const Process& process, uint32_t track, std::string_view category, std::string_view name,
                             uint64_t start, uint64_t end, std::string_view rest) {
  write(process, track, 'X', name,
        format(R"(,"cat":"{}","ts":{},"dur":{}{})", category, timeText(start), microsecondsText(end - start), rest));
}

std::string ChromeTrace::timeText(uint64_t time) const { return microsecondsText(time - std::min(time, origin_)); }

}  // namespace cruller::tools
