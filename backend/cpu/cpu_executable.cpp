#include "backend/cpu/cpu_executable.hpp"

#include <algorithm>
#include <cstring>

#include "backend/abi.h"
#include "backend/failure.hpp"
#include "support/host_pages.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/worker_pool.hpp"

namespace cruller::backend::cpu {
namespace {

// About the time that handing work to another thread takes.
constexpr uint64_t kBriefInstructions = 8000;
// Enough pieces that threads finish together when the work is uneven.
constexpr uint64_t kTilesPerThread = 32;
constexpr size_t kKeptWorkspaceBytes = 8 * kMiB;

/// A thread's local memory and scratch, kept between launches unless it is large.
class Workspace {
 public:
  explicit Workspace(size_t bytes) {
    if (bytes <= kept().bytes) return;
    Block& block = bytes > kKeptWorkspaceBytes ? temporary_ : kept();
    void* pages = bytes < usableMemoryBytes() / usableProcessors() ? allocateHostPages(bytes) : nullptr;
    if (pages == nullptr) {
      throw Failure(Failure::Kind::OutOfResources,
                    format("no room for a work-group's {} bytes of local and private memory", bytes));
    }
    block.reset(pages, bytes);
  }
  [[nodiscard]] std::byte* data() const {
    return static_cast<std::byte*>(temporary_.pages ? temporary_.pages : kept().pages);
  }

 private:
  struct Block {
    Block() = default;
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() { reset(nullptr, 0); }
    void reset(void* newPages, size_t newBytes) {
      if (pages != nullptr) freeHostPages(pages, bytes);
      pages = newPages;
      bytes = newBytes;
    }
    void* pages = nullptr;
    size_t bytes = 0;
  };
  static Block& kept() {
    thread_local Block block;
    return block;
  }

  Block temporary_;
};

}  // namespace

class CpuExecutable::Tiling {
 public:
  Tiling(const CpuExecutable& code, const Launch& launch) : code_(code), launch_(launch) {
    std::memcpy(&header_, launch.arguments.data(), sizeof header_);
    for (size_t axis = 0; axis < 3; ++axis) range_[axis] = launch.groups[axis] * header_.localSize[axis];
    threads_ = code.isBrief(volume(range_)) ? 1 : launch.computeUnits;
    if (code.tilesAreGroups_) {
      std::ranges::copy(header_.localSize, extent_.begin());
      counts_ = launch.groups;
    } else {
      cutFreely();
    }
    tiles_ = volume(counts_);
    threads_ = std::min<uint64_t>(threads_, tiles_);
    if (threads_ > 1) shares_ = std::vector<Share>(threads_);
  }

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Runs tiles until none is left.
  void work() {
    const DefaultFloatMode floatMode;
    Tile tile{};
    tile.extent = code_.isLinear_ ? Size3{volume(extent_), 1, 1} : extent_;
    tile.localBytes = roundUp(launch_.localMemoryBytes, compiler::kBlockAlignment);
    tile.scratchBytes = scratchBytes(tile.extent);
    const Workspace workspace((Saturating(tile.localBytes) + tile.scratchBytes).value());
    std::byte* memory = workspace.data();
    if (threads_ == 1) {
      runTiles(0, tiles_, tile, memory);
    } else {
      // Starting from its own share, a processor meets the same data in launch after launch.
      const unsigned own = sched_getcpu();
      for (unsigned turn = 0; turn < threads_; ++turn) runShare((own + turn) % threads_, tile, memory);
    }
    drainStreamingStores();
  }

 private:
  struct alignas(64) Share {
    std::atomic<uint64_t> taken = 0;
  };

  /// Batches shrink as a share runs out, so threads stream through memory early on and still finish together.
  void runShare(uint64_t index, Tile& tile, std::byte* memory) {
    const auto startOf = [&](uint64_t share) {
      return (tiles_ / threads_ * share) + std::min(share, tiles_ % threads_);
    };
    const uint64_t size = startOf(index + 1) - startOf(index);
    std::atomic<uint64_t>& taken = shares_[index].taken;
    for (uint64_t seen = taken.load(std::memory_order_relaxed); seen < size;) {
      const uint64_t batch = std::max<uint64_t>(1, (size - seen) / 6);
      if (taken.compare_exchange_weak(seen, seen + batch, std::memory_order_relaxed)) {
        runTiles(startOf(index) + seen, batch, tile, memory);
        seen = taken.load(std::memory_order_relaxed);
      }
    }
  }

  /// Cuts the outer dimensions first, which keeps rows long.
  void cutFreely() {
    extent_ = range_;
    counts_ = {1, 1, 1};
    uint64_t wanted = threads_ == 1 ? 1 : threads_ * kTilesPerThread;
    for (size_t axis = 3; axis-- > 0 && wanted > 1;) {
      extent_[axis] = roundUp(divideUp(range_[axis], wanted), axis == code_.traits_.axis ? code_.traits_.lanes : 1);
      counts_[axis] = divideUp(range_[axis], extent_[axis]);
      wanted = divideUp(wanted, counts_[axis]);
    }
  }

  [[nodiscard]] size_t scratchBytes(Size3 extent) const {
    const CodeTraits& traits = code_.traits_;
    if (!traits.hasBarriers) return traits.frameBytes;
    extent[traits.axis] = divideUp(extent[traits.axis], traits.lanes);
    return (Saturating(volume(extent)) * traits.frameBytes).value();
  }

  void runTiles(uint64_t first, uint64_t count, Tile& tile, std::byte* memory) const {
    Size3 at{};
    if (first > 0) at = {first % counts_[0], first / counts_[0] % counts_[1], first / counts_[0] / counts_[1]};
    for (; count > 0; --count) {
      for (size_t axis = 0; axis < 3; ++axis) {
        const size_t start = at[axis] * extent_[axis];
        tile.origin[axis] = header_.firstItem[axis] + start;
        tile.group[axis] = header_.firstGroup[axis] + at[axis];
        if (!code_.tilesAreGroups_) tile.extent[axis] = std::min(extent_[axis], range_[axis] - start);
      }
      code_.object_.entry()(launch_.arguments.data(), &tile, memory, memory + tile.localBytes);
      for (size_t axis = 0; axis < 3 && ++at[axis] == counts_[axis]; ++axis) at[axis] = 0;
    }
  }

  const CpuExecutable& code_;
  const Launch& launch_;
  abi::LaunchHeader header_{};
  Size3 range_{};
  Size3 extent_{};
  Size3 counts_{};
  uint64_t tiles_ = 0;
  unsigned threads_ = 1;
  std::vector<Share> shares_;
};

bool CpuExecutable::isBrief(uint64_t workItems) const {
  return traits_.instructionsPerVector != 0 &&
         Saturating(divideUp(workItems, traits_.lanes)) * traits_.instructionsPerVector <= kBriefInstructions;
}

void CpuExecutable::run(const Launch& launch) const {
  Tiling tiling(*this, launch);
  WorkerPool::compute().share(tiling.threads() - 1, [&] { tiling.work(); });
}

}  // namespace cruller::backend::cpu
