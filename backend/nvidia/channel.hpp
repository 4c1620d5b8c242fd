#pragma once

#include <atomic>

#include "backend/device.hpp"
#include "backend/nvidia/event_clock.hpp"

namespace cruller::backend::nvidia {

/// A CUDA stream, and the flag in host memory where the GPU writes the tickets that it reaches.
///
/// A ticket gets there in one of three ways, cheapest first. The next kernel writes it as it starts. A small kernel
/// writes its own as it ends, when the application's habits suggest that it is about to be waited for. Otherwise a
/// write is added to the stream when somebody asks.
///
/// Channels are recycled and never destroyed, so another stream may wait on a flag for as long as it likes.
class Channel {
 public:
  /// `flag` is 8 bytes that hold zero; `counter` is 4 bytes of device memory.
  Channel(cuda::Context context, EventClock& clock, const PinnedMemory& flag, Address counter);

  void launch(const Launch& launch);
  void transfer(const transfer::Copy& copy);
  void follow(Channel& leader, Ticket ticket);
  std::unique_ptr<Timer> startTimer();
  /// Captures as a graph what `issue` launches on this channel. Nobody else may use the channel meanwhile.
  std::unique_ptr<Recording> record(FunctionRef<void()> issue);
  void replay(const Recording& recording);
  Ticket mark(bool observed);
  Ticket poll(Ticket wanted);
  void wait(Ticket ticket);

 private:
  [[nodiscard]] Ticket reached() const { return flag_.load(std::memory_order_acquire); }
  void announce(Ticket ticket);
  void writeTicket();
  void prepareForOtherWork();
  void checkForFault();

  cuda::Context context_;
  EventClock& clock_;
  cuda::Stream stream_ = nullptr;
  cuda::Event handover_ = nullptr;
  std::atomic_ref<Ticket> flag_;
  Address flagAddress_;
  Address counter_;

  std::mutex mutex_;  ///< Held while adding to the stream, so that tickets are written in order.
  Ticket issued_ = 0;
  Ticket observed_ = 0;
  bool isRecording_ = false;
  std::atomic<Ticket> announced_ = 0;  ///< The stream already holds something that writes this.
  std::atomic<unsigned> launchesSinceWait_ = 0;
  std::atomic<unsigned> launchesBeforeLastWait_ = 1;
  std::atomic<bool> keepsUp_ = false;  ///< Whether the GPU kept up with the launches that were last waited for.
  std::atomic<uint64_t> lastFaultCheck_ = 0;
};

}  // namespace cruller::backend::nvidia
