#pragma once
// The driver's side of `cruller trace`.

#include "src/core/opencl.hpp"
#include "src/core/tool_channel.hpp"
#include "support/waiting.hpp"

namespace cruller::core {

class Queue;

/// What a piece of work is, for the trace. Null when there is no trace.
using TraceNote = std::unique_ptr<records::Activity>;

/// Puts its own lifetime in the trace, as a call of an entry point.
class TracedCall {
 public:
  explicit TracedCall(const char* function) : function_(function), start_(traceTool.isOn() ? nowNanoseconds() : 0) {}
  ~TracedCall() {
    if (start_ != 0) [[unlikely]]
      write();
  }
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;

 private:
  void write() const noexcept;

  const char* function_;
  uint64_t start_;
};

/// Puts its own lifetime in the trace, as work on this thread, unless the note is null. The note must outlive it.
class TracedWork {
 public:
  explicit TracedWork(const TraceNote& note) : note_(note.get()), start_(note ? nowNanoseconds() : 0) {}
  ~TracedWork() {
    if (note_ != nullptr) [[unlikely]]
      write();
  }
  TracedWork(const TracedWork&) = delete;
  TracedWork& operator=(const TracedWork&) = delete;

 private:
  void write() const noexcept;

  const records::Activity* note_;
  uint64_t start_;
};

/// Null when there is no trace.
TraceNote makeNote(records::Activity::Kind kind, std::string_view name);

/// Completes an operation's note, which may be null, for a command that this thread is enqueuing.
TraceNote noteCommand(TraceNote note, const Queue& queue, cl_command_type type);
void traceCommand(records::Activity& note, uint64_t start, uint64_t end);

}  // namespace cruller::core
