#include "src/core/transfers.hpp"

#include "src/core/staging.hpp"
#include "support/worker_pool.hpp"

namespace cruller::core {
namespace {

using Placement = Operation::Placement;
using records::Route;
using transfer::Side;

// Up to this, starting a kernel on the CPU, or waking a copy engine on the GPU, costs more than it gains.
constexpr uint64_t kSmallBytes = 64 * kKiB;
constexpr uint64_t kMinStreamedBytes = 4 * kKiB;
// A single run of up to this travels with the command, so it is the processor that reads it.
constexpr uint64_t kMaxInlineBytes = 24 * kKiB;
constexpr uint64_t kMaxBouncedWriteBytes = 512 * kKiB;
constexpr uint64_t kMaxBouncedReadBytes = kMiB;
constexpr uint64_t kMaxQueuedBounceBytes = 64 * kMiB;

/// What a processor's time goes by, in bytes. Each row costs about as much as a line.
uint64_t effortOf(const transfer::Extent& extent) {
  return (extent.rowBytes + transfer::kLineBytes) * extent.rows * extent.slices;
}

/// Says for the trace which way the bytes go. The last word stands.
std::unique_ptr<Operation> routed(Route route, const transfer::Extent& extent, std::unique_ptr<Operation> operation) {
  if (!traceTool.isOn()) return operation;
  if (!operation->note) operation->note = makeNote(records::Activity::Kind::Transfer, "transfer");
  operation->note->route = route;
  operation->note->bytes = extent.bytes();
  return operation;
}

std::unique_ptr<Operation> makeLaunch(Context& context, Device& device, const transfer::Plan& plan,
                                      const transfer::Extent& extent) {
  const bool isBrief = effortOf(extent) <= 2 * kSmallBytes;
  auto issue = [launches = context.internalKernels(device).prepare(device, plan)](backend::Stream& stream) mutable {
    for (KernelLaunch& launch : launches) launch.issue(stream);
  };
  std::unique_ptr<Operation> operation =
      routed(Route::Kernel, extent, makeOperation(Operation::placeOn(device, isBrief), std::move(issue)));
  if (operation->note) operation->note->detail = nameOf(plan.kernel);
  return operation;
}

std::unique_ptr<Operation> makeDirectCopy(Context& context, Device& device, const HostTransfer& transfer) {
  return makeCopy(context, device, transfer.copy, transfer.isUpload ? transfer.deviceSide : Side::Host,
                  transfer.isUpload ? Side::Host : transfer.deviceSide);
}

/// A copy engine starts sooner than a kernel on an idle stream, but is several microseconds late to notice that
/// earlier work has ended. So a small read chooses when it runs.
class SmallRead final : public Operation {
 public:
  SmallRead(Context& context, Device& device, const HostTransfer& transfer)
      : Operation(Placement::Stream), context_(context), device_(device), transfer_(transfer) {}

  void run(backend::Stream& stream) override {
    const bool isIdle = stream.poll(0) >= stream.mark(false);
    const std::unique_ptr<Operation> chosen =
        (isIdle ? makePinnedTransfer : makeDirectCopy)(context_, device_, transfer_);
    if (note && chosen->note) std::tie(note->route, note->detail) = std::tie(chosen->note->route, chosen->note->detail);
    chosen->run(stream);
  }

 private:
  Context& context_;
  Device& device_;
  HostTransfer transfer_;
};

/// As makePinnedTransfer, for a stream that also runs the application's kernels.
std::unique_ptr<Operation> makeQueuedTransfer(Context& context, Device& device, const HostTransfer& transfer) {
  const auto& [to, from, extent] = transfer.copy;
  if (transfer.isUpload || extent.bytes() > kSmallBytes || !to.isPacked(extent) || !from.isPacked(extent))
    return makePinnedTransfer(context, device, transfer);
  return routed(Route::CopyEngine, extent, std::make_unique<SmallRead>(context, device, transfer));
}

/// Passes a small transfer through one pinned block, so that it can stay in its queue's stream.
class Bounce final : public Operation {
 public:
  Bounce(Context& context, Device& device, const HostTransfer& transfer, BlockPool::Lease block)
      : Operation(Placement::Stream),
        hardware_(device.hardware()),
        block_(std::move(block)),
        hostCopy_(transfer.hostCopy(*block_)),
        stores_(transfer.hostStores()),
        devicePart_(makeQueuedTransfer(context, device, transfer.via(*block_))) {
    readsHostMemory = transfer.isUpload;
    finishesOnHost = !transfer.isUpload;
    hardware_.bounceBytes += block_->bytes;
  }
  ~Bounce() override { hardware_.bounceBytes -= block_->bytes; }
  Bounce(const Bounce&) = delete;
  Bounce& operator=(const Bounce&) = delete;

  void run(backend::Stream& stream) override {
    if (readsHostMemory) copyHostPart();
    devicePart_->run(stream);
  }
  void finish() override {
    if (finishesOnHost) copyHostPart();
  }

 private:
  static constexpr uint64_t kEffortPerThread = 48 * kKiB;
  static constexpr uint64_t kMaxThreads = 8;
  static constexpr uint64_t kShareBytes = 16 * kKiB;

  void copyHostPart() const {
    const transfer::Pieces shares(hostCopy_, kShareBytes);
    const uint64_t threads = std::min(
        {effortOf(hostCopy_.extent) / kEffortPerThread, shares.count(), kMaxThreads, uint64_t{usableProcessors()}});
    if (threads < 2) {
      copyOnHost(hostCopy_, stores_);
      return;
    }
    std::atomic<uint64_t> next = 0;
    WorkerPool::compute().shareBrief(threads - 1, [&] {
      for (uint64_t index = next++; index < shares.count(); index = next++) copyOnHost(shares[index], stores_);
    });
  }

  Hardware& hardware_;
  BlockPool::Lease block_;
  transfer::Copy hostCopy_;
  transfer::Stores stores_;
  std::unique_ptr<Operation> devicePart_;
};

}  // namespace

HostTransfer HostTransfer::via(const transfer::Surface& surface) const {
  HostTransfer moved = *this;
  (isUpload ? moved.copy.source : moved.copy.destination) = surface;
  return moved;
}

HostTransfer HostTransfer::via(const BlockPool::Block& block) const {
  return via(transfer::Surface::packed(block.address, copy.extent));
}

transfer::Stores HostTransfer::hostStores() const {
  // A device is slow to read lines that a processor has in its cache, and takes them away from it.
  const uint64_t least = copy.destination.isPacked(copy.extent) ? kMaxInlineBytes + 1 : kMinStreamedBytes;
  return isUpload && copy.extent.bytes() >= least ? transfer::Stores::Streaming : transfer::Stores::Cached;
}

transfer::Copy HostTransfer::hostCopy(const BlockPool::Block& block) const {
  const auto surface = transfer::Surface::packed(reinterpret_cast<uint64_t>(block.host), copy.extent);
  return isUpload ? transfer::Copy{surface, copy.source, copy.extent}
                  : transfer::Copy{copy.destination, surface, copy.extent};
}

std::unique_ptr<Operation> makeCopy(Context& context, Device& device, const transfer::Copy& copy, Side destination,
                                    Side source) {
  const transfer::Extent& extent = copy.extent;
  if (device.capabilities().sharesHostMemory && extent.bytes() <= kSmallBytes && extent.rows * extent.slices <= 256) {
    return routed(Route::HostCopy, extent,
                  makeOperation(Placement::Caller, [copy](backend::Stream&) { copyOnHost(copy); }));
  }
  return makeLaunch(context, device, planCopy(copy, destination, source, device.capabilities()), extent);
}

std::unique_ptr<Operation> makeFill(Context& context, Device& device, const transfer::Surface& destination,
                                    const transfer::Extent& extent, Side side, std::span<const std::byte> pattern) {
  return makeLaunch(context, device, planFill(destination, extent, side, pattern, device.capabilities()), extent);
}

std::unique_ptr<Operation> makePinnedTransfer(Context& context, Device& device, const HostTransfer& transfer) {
  const transfer::Copy flat = collapse(transfer.copy);
  if (!suitsCopyEngine(flat, transfer.isUpload)) return makeDirectCopy(context, device, transfer);
  return routed(Route::CopyEngine, flat.extent,
                makeOperation(Placement::Stream, [flat](backend::Stream& stream) { stream.transfer(flat); }));
}

std::unique_ptr<Operation> makeHostTransfer(Context& context, Device& device, const HostTransfer& transfer) {
  if (device.capabilities().sharesHostMemory) {
    // An application may read a buffer into the very memory that it wraps.
    const bool isInPlace = transfer.copy.source.start == transfer.copy.destination.start;
    return isInPlace ? routed(Route::InPlace, transfer.copy.extent, makeMarker(device))
                     : makeDirectCopy(context, device, transfer);
  }
  Hardware& hardware = device.hardware();
  transfer::Surface host = transfer.host();
  if (BlockPool::Lease pinned = hardware.directlyAccessible.find(host.start, host.end(transfer.copy.extent))) {
    host.start += pinned->address - reinterpret_cast<uint64_t>(pinned->host);
    std::unique_ptr<Operation> operation = makeQueuedTransfer(context, device, transfer.via(host));
    operation->keepAlive = std::move(pinned);
    return operation;
  }
  const uint64_t bytes = transfer.copy.extent.bytes();
  if (bytes <= (transfer.isUpload ? kMaxBouncedWriteBytes : kMaxBouncedReadBytes) &&
      hardware.bounceBytes < kMaxQueuedBounceBytes) {
    if (BlockPool::Lease block = hardware.pinnedMemory.take(bytes))
      return routed(Route::Bounce, transfer.copy.extent,
                    std::make_unique<Bounce>(context, device, transfer, std::move(block)));
  }
  const auto run = [&context, &device, transfer](backend::Stream&) { stage(context, device, transfer); };
  return routed(Route::Staged, transfer.copy.extent, makeOperation(Placement::Worker, run));
}

void runNow(Device& device, Operation& operation) {
  const TracedWork traced(operation.note);
  const std::unique_ptr<backend::Stream> stream = device.hardware().backend.createStream();
  operation.run(*stream);
  stream->wait(stream->mark(true));
  operation.finish();
}

}  // namespace cruller::core
