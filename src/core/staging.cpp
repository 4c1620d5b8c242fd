#include "src/core/staging.hpp"

#include <bit>

#include "support/worker_pool.hpp"

namespace cruller::core {
namespace {

constexpr unsigned kMaxThreads = 12;
constexpr uint64_t kMinChunkBytes = 128 * kKiB;
constexpr uint64_t kMaxChunkBytes = 4 * kMiB;
constexpr uint64_t kChunksPerThread = 8;
constexpr uint64_t kMinEngineChunkBytes = 2 * kMiB;

/// One thread's stream and chunks. While the device works on one chunk, the thread works on the other.
class Stager {
 public:
  Stager(Context& context, Device& device, uint64_t chunkBytes)
      : context_(context),
        device_(device),
        chunkBytes_(chunkBytes),
        // Kernels start much sooner than the copy engines, but would queue behind the application's own.
        makeTransfer_(chunkBytes < kMinEngineChunkBytes && !context.scheduler().hasOverlappingWork()
                          ? makeDirectCopy
                          : makePinnedTransfer),
        stream_(device.hardware().backend.createStream()) {}

  void move(const HostTransfer& piece) {
    Chunk& chunk = chunks_[turn_++ % chunks_.size()];
    settle(chunk);
    if (!chunk.block) chunk.block = device_.hardware().pinnedMemory.take(chunkBytes_);
    require(chunk.block != nullptr, CL_OUT_OF_HOST_MEMORY, "there is no pinned memory to stage a transfer in");
    const transfer::Extent& extent = piece.copy.extent;
    const transfer::Copy hostCopy =
        piece.hostCopy(transfer::Surface::packed(reinterpret_cast<uint64_t>(chunk.block->host), extent));
    if (piece.isUpload) {
      copyOnHost(hostCopy);
    } else {
      chunk.unpack = hostCopy;
    }
    makeTransfer_(context_, device_, piece.via(transfer::Surface::packed(chunk.block->address, extent)))->run(*stream_);
    chunk.ticket = stream_->mark(true);
  }

  void finish() {
    for (size_t left = chunks_.size(); left > 0; --left) settle(chunks_[turn_++ % chunks_.size()]);
  }

 private:
  struct Chunk {
    BlockPool::Lease block;
    backend::Ticket ticket = 0;
    std::optional<transfer::Copy> unpack;
  };

  void settle(Chunk& chunk) {
    if (chunk.ticket != 0) stream_->wait(chunk.ticket);
    if (const auto unpack = std::exchange(chunk.unpack, std::nullopt)) copyOnHost(*unpack);
  }

  Context& context_;
  Device& device_;
  uint64_t chunkBytes_;
  decltype(&makePinnedTransfer) makeTransfer_;
  std::unique_ptr<backend::Stream> stream_;
  std::array<Chunk, 2> chunks_;
  size_t turn_ = 0;
};

}  // namespace

void stage(Context& context, Device& device, const HostTransfer& transfer) {
  const unsigned threads = std::min(kMaxThreads, usableProcessors());
  const uint64_t chunkBytes = std::clamp(std::bit_floor(transfer.copy.extent.bytes() / (threads * kChunksPerThread)),
                                         kMinChunkBytes, kMaxChunkBytes);
  const transfer::Pieces pieces(transfer.copy, chunkBytes);
  const std::thread::id owner = std::this_thread::get_id();
  std::atomic<uint64_t> next = 0;

  WorkerPool::compute().share(std::min<uint64_t>(threads, pieces.count()) - 1, [&] {
    std::unique_lock slot(device.hardware().stagingSlots, std::try_to_lock);
    if (!slot && std::this_thread::get_id() != owner) return;
    if (!slot) slot.lock();
    Stager stager(context, device, chunkBytes);
    for (uint64_t index = next++; index < pieces.count(); index = next++) {
      stager.move({pieces[index], transfer.isUpload, transfer::Side::Buffer});
    }
    stager.finish();
  });
}

}  // namespace cruller::core
