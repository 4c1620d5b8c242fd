#include "backend/nvidia/channel.hpp"

#include <algorithm>
#include <cstring>

#include "backend/abi.h"
#include "backend/nvidia/nvidia_kernel.hpp"
#include "backend/nvidia/ptx_generator.hpp"
#include "support/waiting.hpp"

namespace cruller::backend::nvidia {
namespace {

using namespace std::chrono_literals;

// Every block counts itself on one word, so larger grids would lose more than they gain.
constexpr uint64_t kMaxReportingBlocks = 512;
// A wait no longer than this shows that the host, not the GPU, set the pace.
constexpr auto kBriefWait = 12us;
constexpr auto kSpin = 3ms;
constexpr std::chrono::nanoseconds kLongestNap = 2ms;
constexpr std::chrono::nanoseconds kFaultCheckInterval = 250us;

cuda::BoxCopy::Side sideOf(const transfer::Surface& surface, const transfer::Extent& extent) {
  return {.start = surface.start,
          .rowPitch = surface.rowPitch,
          .rowsPerSlice = extent.slices > 1 ? surface.slicePitch / surface.rowPitch : extent.rows};
}

}  // namespace

Channel::Channel(cuda::Context context, EventClock& clock, const PinnedMemory& flag, Address counter)
    : context_(context),
      clock_(clock),
      flag_(*static_cast<Ticket*>(flag.pointer)),
      flagAddress_(flag.address),
      counter_(counter) {
  const CurrentContext current(context);
  check(driver().createStream(&stream_, cuda::kStreamNonBlocking), "creating a stream");
  check(driver().createEvent(&handover_, cuda::kEventWithoutTiming), "creating a stream");
  check(driver().fillWords(counter, 0, 1, stream_), "creating a stream");
}

void Channel::launch(const Launch& launch) {
  const auto& code = *static_cast<const NvidiaExecutable*>(launch.executable);
  cuda::KernelCall::Shape shape{.grid = {}, .block = {}, .sharedBytes = static_cast<unsigned>(launch.localMemoryBytes)};
  std::ranges::copy(launch.groups, shape.grid.begin());
  std::memcpy(shape.block.data(), &launch.arguments[offsetof(abi::LaunchHeader, localSize)], sizeof shape.block);

  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_);
  const bool waitExpected = ++launchesSinceWait_ == launchesBeforeLastWait_;
  const bool reportsEnd = waitExpected && code.reportsItsEnd() && volume(launch.groups) <= kMaxReportingBlocks;
  Progress progress{flagAddress_, counter_, issued_, observed_ > announced_, reportsEnd};
  // Arguments that do not change cost a graph less.
  if (isRecording_ || (progress.atStart | progress.atEnd) == 0) progress = {};
  std::array<void*, 2> parameters{const_cast<std::byte*>(launch.arguments.data()), &progress};
  const bool sparesHost = !isRecording_ && (keepsUp_ || reached() == issued_);
  code.launcherOn(stream_).launch({code.function(), shape, parameters.data()}, sparesHost);
  if (progress.atStart != 0) announced_ = issued_;
  ++issued_;
  if (progress.atEnd != 0) announced_ = issued_;
}

void Channel::transfer(const transfer::Copy& copy) {
  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_);
  prepareForOtherWork();
  ++launchesSinceWait_;  // So that a kernel before it does not report its end for nothing.
  const auto& [to, from, extent] = copy;
  if (extent.rows * extent.slices == 1) {
    check(driver().copy(to.start, from.start, extent.rowBytes, stream_), "copying");
  } else {
    const cuda::BoxCopy box{sideOf(from, extent), sideOf(to, extent), extent.rowBytes, extent.rows, extent.slices};
    check(driver().copyBox(&box, stream_), "copying");
  }
  ++issued_;
}

void Channel::follow(Channel& leader, Ticket ticket) {
  if (leader.reached() >= ticket) return;
  leader.announce(ticket);
  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_, leader.mutex_);
  prepareForOtherWork();
  // An event is seen sooner than a flag in host memory, but can only stand for the end of a stream.
  if (leader.issued_ == ticket) {
    check(driver().recordEvent(handover_, leader.stream_), "ordering two queues");
    check(driver().followEvent(stream_, handover_, 0), "ordering two queues");
  } else {
    check(driver().waitValue(stream_, leader.flagAddress_, ticket, cuda::kWaitGreaterOrEqual), "ordering two queues");
  }
  ++issued_;
}

std::unique_ptr<Timer> Channel::startTimer() {
  const CurrentContext current(context_);
  return clock_.start(context_, stream_);
}

std::unique_ptr<Recording> Channel::record(FunctionRef<void()> issue) {
  const CurrentContext current(context_);
  auto graph = std::make_unique<Graph>(context_);
  check(driver().beginCapture(stream_, cuda::kCaptureRelaxed), "recording commands");
  isRecording_ = true;
  std::exception_ptr failure;
  try {
    issue();
  } catch (...) {
    failure = std::current_exception();
  }
  isRecording_ = false;
  const cuda::Result result = driver().endCapture(stream_, &graph->definition);
  if (failure) std::rethrow_exception(failure);
  check(result, "recording commands");
  check(driver().instantiateGraph(&graph->executable, graph->definition, 0), "recording commands");
  return graph;
}

void Channel::replay(const Recording& recording) {
  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_);
  prepareForOtherWork();
  check(driver().launchGraph(static_cast<const Graph&>(recording).executable, stream_), "replaying commands");
  ++issued_;
}

Ticket Channel::mark(bool observed) {
  const std::scoped_lock lock(mutex_);
  if (observed) observed_ = issued_;
  return issued_;
}

Ticket Channel::poll(Ticket wanted) {
  if (reached() < wanted) {
    announce(wanted);
    checkForFault();
  }
  return reached();
}

void Channel::wait(Ticket ticket) {
  const unsigned launches = launchesSinceWait_;
  announce(ticket);
  const auto done = [&] { return reached() >= ticket; };
  const auto waited = [start = std::chrono::steady_clock::now()] { return std::chrono::steady_clock::now() - start; };
  while (!spinUntil(kFaultCheckInterval, done) && waited() < kSpin) checkForFault();
  // Naps grow with the wait, so that they add little to it and cost little.
  while (!done()) {
    checkForFault();
    std::this_thread::sleep_for(std::min(kLongestNap, waited() / 64));
  }
  // Graphs let the host run ahead, by the time that they save it.
  if (launches != 0) keepsUp_ = waited() < kBriefWait + (keepsUp_ ? launches * Launcher::kGraphSaving : 0ns);
}

/// Makes sure that the flag will reach `ticket`, and learns how many launches come before the application waits.
void Channel::announce(Ticket ticket) {
  if (const unsigned launches = launchesSinceWait_.exchange(0)) launchesBeforeLastWait_ = launches;
  if (announced_ >= ticket) return;
  const CurrentContext current(context_);
  const std::scoped_lock lock(mutex_);
  if (announced_ < ticket) writeTicket();
}

void Channel::writeTicket() {
  check(driver().writeValue(stream_, flagAddress_, issued_, 0), "marking its progress");
  announced_ = issued_;
}

/// Only kernels can report what came before them.
void Channel::prepareForOtherWork() {
  if (observed_ > announced_) writeTicket();
}

/// After a fault the flag never moves again.
void Channel::checkForFault() {
  const uint64_t now = nowNanoseconds();
  if (now - lastFaultCheck_ < static_cast<uint64_t>(kFaultCheckInterval.count())) return;
  const CurrentContext current(context_);
  if (const cuda::Result result = driver().queryStream(stream_); result != cuda::kNotReady)
    check(result, "running a command");
  lastFaultCheck_ = now;
}

}  // namespace cruller::backend::nvidia
