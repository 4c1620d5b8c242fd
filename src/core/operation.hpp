#pragma once

#include "backend/stream.hpp"
#include "src/core/object.hpp"
#include "src/core/tracing.hpp"
#include "support/recycling.hpp"

namespace cruller::core {

class Device;
class Memory;

/// Bytes of a memory object that an operation needs on a device.
struct MemoryUse {
  Ref<Memory> memory;
  Device* device;
  uint64_t begin;
  uint64_t end;
  bool writes;
};
using MemoryUses = RecycledVector<MemoryUse>;

/// What a command does. It is complete when it is enqueued, addresses and all, and keeps what it uses alive. On its
/// own it does nothing, which is a marker.
class Operation {
 public:
  enum class Placement : uint8_t {
    Stream,  ///< `run` only queues work on an asynchronous device, which keeps it in order.
    Caller,  ///< `run` does the work, in a few microseconds, on whichever thread finds it ready.
    Worker,  ///< `run` does the work, on a worker or on a thread that is waiting for it.
  };

  /// For work that goes through the device's stream.
  static Placement placeOn(const Device& device, bool isBrief);

  explicit Operation(Placement where) : placement(where) {}
  virtual ~Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  static void* operator new(size_t bytes) { return allocateRecycled(bytes); }
  static void operator delete(void* block, size_t bytes) { freeRecycled(block, bytes); }

  virtual void run(backend::Stream& /*stream*/) {}
  /// Called once the device has done what `run` queued, if `finishesOnHost` is set.
  virtual void finish() {}

  Placement placement;
  bool finishesOnHost = false;
  /// `run` reads the application's memory, so it cannot run ahead of an earlier operation's `finish`.
  bool readsHostMemory = false;
  MemoryUses uses;
  /// Anything else that has to outlive the work.
  std::shared_ptr<const void> keepAlive;
  TraceNote note;
};

template <typename Body>
std::unique_ptr<Operation> makeOperation(Operation::Placement placement, Body body) {
  struct Adapter final : Operation {
    Adapter(Placement where, Body&& what) : Operation(where), body(std::move(what)) {}
    void run(backend::Stream& stream) override { body(stream); }
    Body body;
  };
  return std::make_unique<Adapter>(placement, std::move(body));
}

std::unique_ptr<Operation> makeMarker(const Device& device);

}  // namespace cruller::core
