#include "src/core/checking.hpp"

#include <cstring>

#include "support/thread.hpp"

namespace cruller::core {
namespace {

using namespace std::chrono_literals;
using compiler::ArgumentInfo;

// Fills the words of a Fault that the kernel has yet to write. That needs no fence between the device and the host.
constexpr uint64_t kUnwritten = 0xC7A5'5A7C'9E37'79B9;
constexpr size_t kFaultWords = sizeof(abi::Fault) / sizeof(uint64_t);

// Made in advance, since the likely cause is a lack of memory.
const records::Record kUndescribed = records::Problem{"a kernel made an out-of-range access that cannot be described"};

/// Collects every live log at intervals.
class Patrol {
 public:
  void add(const Ref<FaultLog>& log) {
    const std::scoped_lock lock(mutex_);
    if (!hasThread_) startThread("cruller-check", kMiB, [this] { run(); });
    hasThread_ = true;
    logs_.emplace_back(log);
  }

 private:
  [[noreturn]] void run() {
    while (true) {
      std::this_thread::sleep_for(200ms);
      const std::scoped_lock lock(mutex_);
      logs_.remove_if([](const std::weak_ptr<FaultLog>& weak) {
        const Ref<FaultLog> log = weak.lock();
        if (log) log->collect();
        return !log;
      });
    }
  }

  std::mutex mutex_;
  std::list<std::weak_ptr<FaultLog>> logs_;
  bool hasThread_ = false;
};

uint64_t loadWord(uint64_t& word) { return std::atomic_ref(word).load(std::memory_order_relaxed); }

std::optional<abi::Fault> readIfWritten(abi::Fault& shared) {
  std::array<uint64_t, kFaultWords> words{};
  std::ranges::transform(std::span(reinterpret_cast<uint64_t*>(&shared), kFaultWords), words.begin(), loadWord);
  return std::ranges::count(words, kUnwritten) == 0 ? std::optional(std::bit_cast<abi::Fault>(words)) : std::nullopt;
}

/// Any shared allocation can be reached through a stored pointer. If there are many, the closest are joined.
std::vector<abi::MemoryRange> sharedRanges(Context& context) {
  std::vector<abi::MemoryRange> ranges;
  const std::vector<BlockPool::Lease> blocks = context.sharedMemory().allocations();
  const auto gapBefore = [&](size_t index) {
    return blocks[index]->address - blocks[index - 1]->address - blocks[index - 1]->bytes;
  };
  std::optional<uint64_t> widestJoined;
  if (blocks.size() > abi::kMaxSharedRanges) {
    std::vector<uint64_t> gaps;
    for (size_t index = 1; index < blocks.size(); ++index) gaps.push_back(gapBefore(index));
    std::ranges::nth_element(gaps, gaps.end() - abi::kMaxSharedRanges);
    widestJoined = gaps.end()[-abi::kMaxSharedRanges];
  }
  for (size_t index = 0; index < blocks.size(); ++index) {
    if (index == 0 || gapBefore(index) > widestJoined) ranges.push_back({blocks[index]->address, 0});
    ranges.back().bytes = blocks[index]->address + blocks[index]->bytes - ranges.back().start;
  }
  return ranges;
}

abi::MemoryRange rangeOf(const ArgumentInfo& parameter, const BoundLaunch::Argument& argument) {
  // Local memory has no address here, so its range starts where no pointer can be.
  if (parameter.kind == ArgumentInfo::Kind::Local) return {uint64_t{1} << 63, argument.number};
  // A shared pointer into no allocation, such as one that has been freed, reaches nothing.
  return {argument.bytes != 0 ? argument.start : argument.number, argument.bytes};
}

class CheckedLaunch final : public Operation {
 public:
  CheckedLaunch(std::unique_ptr<Operation> launch, Ref<FaultLog> log)
      : Operation(launch->placement), launch_(std::move(launch)), log_(std::move(log)) {
    finishesOnHost = placement == Placement::Stream;
  }

  void run(backend::Stream& stream) override {
    launch_->run(stream);
    if (!finishesOnHost) log_->collect();
  }
  void finish() override { log_->collect(); }

 private:
  std::unique_ptr<Operation> launch_;
  Ref<FaultLog> log_;
};

}  // namespace

Ref<FaultLog> FaultLog::make(Device& device, std::shared_ptr<const compiler::Module> module,
                             const compiler::KernelInfo& kernel) {
  static PerProcess<Patrol> patrol;
  const auto log = std::make_shared<FaultLog>(device, std::move(module), kernel);
  patrol.get().add(log);
  checkTool.write(records::KernelSeen{kernel.name});
  return log;
}

FaultLog::FaultLog(Device& device, std::shared_ptr<const compiler::Module> module, const compiler::KernelInfo& kernel)
    : module_(std::move(module)), kernel_(kernel), block_(device.hardware().pinnedMemory.take(sizeof(abi::FaultLog))) {
  require(block_ != nullptr, CL_OUT_OF_HOST_MEMORY, "there is no memory for the reports of bounds checks");
  auto* log = new (block_->host) abi::FaultLog{};
  std::fill_n(reinterpret_cast<uint64_t*>(log->first), kFaultWords * abi::kFaultSlots, kUnwritten);
}

void FaultLog::collect() noexcept {
  auto& log = *reinterpret_cast<abi::FaultLog*>(block_->host);
  if (loadWord(log.hasFaults) == 0) return;
  const std::scoped_lock lock(mutex_);
  for (size_t slot = 0; slot < abi::kFaultSlots; ++slot) {
    const uint64_t count = std::min<uint64_t>(loadWord(log.counts[slot]), abi::kFaultCountLimit);
    if (count == reported_[slot]) continue;
    const std::optional<abi::Fault> fault = readIfWritten(log.first[slot]);
    if (!fault) continue;
    try {
      report(*fault, count - std::exchange(reported_[slot], count), count < abi::kFaultCountLimit);
    } catch (...) {
      checkTool.write(kUndescribed);
    }
  }
}

void FaultLog::report(const abi::Fault& fault, uint64_t count, bool isExact) {
  if (!legend_) legend_.emplace(*module_, kernel_);
  const compiler::FaultLegend::Place place = legend_->placeOf(fault);
  const auto kind = static_cast<uint16_t>(fault.what);
  checkTool.write(records::Fault{kernel_.name, place.file, place.line, place.column, place.text,
                                 kind == abi::kFaultRead    ? "read"
                                 : kind == abi::kFaultWrite ? "write"
                                                            : "atomic update",
                                 legend_->objectOf(fault), fault.bytes, static_cast<int64_t>(fault.offset),
                                 fault.objectBytes, std::to_array(fault.workItem), count, isExact});
}

Ref<FaultLog> setBounds(KernelLaunch& launch, const BoundLaunch& bound) {
  std::vector<abi::MemoryRange> ranges;
  for (size_t index = 0; index < bound.arguments.size(); ++index) {
    const ArgumentInfo& parameter = bound.kernel.arguments[index];
    if (hasRange(parameter)) ranges.push_back(rangeOf(parameter, bound.arguments[index]));
  }
  ranges.push_back({launch.header().programVariables, bound.program->module().variableBytes});
  std::ranges::copy(sharedRanges(bound.context), std::back_inserter(ranges));

  Ref<FaultLog> log = bound.program->faultLog(bound.kernel, launch.executable());
  const abi::CheckHeader header{log->address(), bound.localMemoryBytes, ranges.size()};
  const std::span<std::byte> area = launch.arguments().from(bound.kernel.checkOffset);
  std::memcpy(area.data(), &header, sizeof header);
  std::ranges::copy(std::as_bytes(std::span(ranges)), area.begin() + sizeof header);
  return log;
}

std::unique_ptr<Operation> withFaultCollection(std::unique_ptr<Operation> launch, Ref<FaultLog> log) {
  return std::make_unique<CheckedLaunch>(std::move(launch), std::move(log));
}

}  // namespace cruller::core
