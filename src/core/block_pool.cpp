#include "src/core/block_pool.hpp"

#include <bit>

namespace cruller::core {
namespace {

constexpr size_t kMaxIdleBlocks = 4096;

/// Sizes are rounded so that similar requests share blocks: by up to an eighth, and by at most a huge page.
size_t sizeClass(size_t bytes) { return roundUp(bytes, std::clamp<size_t>(std::bit_floor(bytes) / 8, 256, 2 * kMiB)); }

}  // namespace

BlockPool::Lease BlockPool::reuse(size_t bytes) {
  const size_t wanted = sizeClass(bytes);
  std::unique_lock lock(mutex_);
  auto found = idleBySize_.lower_bound(wanted);
  if (found == idleBySize_.end() || found->first > wanted + (wanted / 8)) return nullptr;
  // The newest of that size is the likeliest to be in a cache.
  found = std::prev(idleBySize_.upper_bound(found->first));
  const Block block = *found->second;
  idle_.erase(found->second);
  idleBySize_.erase(found);
  idleBytes_ -= block.bytes;
  lock.unlock();
  return lend(block);
}

BlockPool::Lease BlockPool::take(size_t bytes) {
  if (Lease idle = reuse(bytes)) return idle;
  Block block = allocate_(sizeClass(bytes));
  if (block.address == 0) {
    freeIdle();
    block = allocate_(sizeClass(bytes));
  }
  return block.address == 0 ? nullptr : lend(block);
}

void BlockPool::freeIdle(uint64_t keepBytes) {
  std::list<Block> evicted;
  {
    const std::scoped_lock lock(mutex_);
    while (idleBytes_ > keepBytes || idle_.size() > kMaxIdleBlocks) {
      idleBytes_ -= idle_.front().bytes;
      idleBySize_.erase(idleBySize_.lower_bound(idle_.front().bytes));
      evicted.splice(evicted.end(), idle_, idle_.begin());
    }
  }
  for (const Block& block : evicted) free_(block);
}

BlockPool::Lease BlockPool::lend(const Block& block) {
  struct Loan {
    Loan(BlockPool& lender, const Block& lent) : pool(lender), block(lent) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { pool.giveBack(block); }
    BlockPool& pool;
    Block block;
  };
  const auto loan = std::make_shared<Loan>(*this, block);
  return {loan, &loan->block};
}

void BlockPool::giveBack(const Block& block) {
  if (block.bytes > maxIdleBytes_) {
    free_(block);
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    idleBySize_.emplace(block.bytes, idle_.insert(idle_.end(), block));
    idleBytes_ += block.bytes;
  }
  freeIdle(maxIdleBytes_);
}

}  // namespace cruller::core
