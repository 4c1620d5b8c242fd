// The cost of the calls themselves, with a kernel that does almost nothing.

#include <algorithm>
#include <optional>

#include "benchmark/case.hpp"
#include "benchmark/command_buffer.hpp"
#include "support/numeric.hpp"
#include "support/text.hpp"

namespace cruller::bench {
namespace {

constexpr size_t kCounters = 256;
constexpr size_t kCounterBytes = kCounters * sizeof(cl_uint);
constexpr unsigned kBatch = 200;
constexpr const char* kCountingSource = "kernel void count(global uint* counters) { ++counters[get_global_id(0)]; }";

void checkCounts(const std::array<cl_uint, kCounters>& counts, cl_uint launches) {
  if (std::ranges::count(counts, launches) != kCounters)
    throw std::runtime_error(format("{} launches counted to {}", launches, counts[0]));
}

/// Each launch adds one to every counter, so their values show that every launch ran, and in order.
class Counters final : public Trial {
 public:
  using Step = void (Counters::*)();

  Counters(const Target& target, Step step)
      : step_(step),
        queues_{target.queue, cl::CommandQueue(target.context, target.device)},
        buffer_(target.context, CL_MEM_COPY_HOST_PTR, kCounterBytes, host_.data()),
        kernel_(target.build(kCountingSource), "count") {
    kernel_.setArg(0, buffer_);
  }

  void run() override { (this->*step_)(); }

  void verify() override {
    read();
    checkCounts(host_, launches_);
  }

  void launchAndFinish() {
    launch(queues_[0]);
    queues_[0].finish();
  }

  void batch() {
    for (unsigned index = 0; index < kBatch; ++index) launch(queues_[0]);
    queues_[0].finish();
  }

  void batchWithEvents() {
    std::array<cl::Event, kBatch> events;
    for (cl::Event& event : events) launch(queues_[0], nullptr, &event);
    events.back().wait();
  }

  void chain() {
    std::vector<cl::Event> previous;
    for (unsigned index = 0; index < kBatch; ++index) {
      cl::Event event;
      launch(queues_[index % 2], &previous, &event);
      queues_[index % 2].flush();
      previous = {event};
    }
    previous[0].wait();
  }

  void writeLaunchRead() {
    queues_[0].enqueueWriteBuffer(buffer_, CL_FALSE, 0, kCounterBytes, host_.data());
    launch(queues_[0]);
    read();
  }

  void launchMapUnmap() {
    launch(queues_[0]);
    auto* mapped = static_cast<cl_uint*>(queues_[0].enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ, 0, kCounterBytes));
    if (mapped[kCounters - 1] != launches_) throw std::runtime_error("the mapping is out of date");
    queues_[0].enqueueUnmapMemObject(buffer_, mapped);
    queues_[0].finish();
  }

 private:
  void launch(const cl::CommandQueue& queue, const std::vector<cl::Event>* after = nullptr,
              cl::Event* event = nullptr) {
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, kCounters, cl::NullRange, after, event);
    ++launches_;
  }
  void read() { queues_[0].enqueueReadBuffer(buffer_, CL_TRUE, 0, kCounterBytes, host_.data()); }

  Step step_;
  std::array<cl_uint, kCounters> host_{};
  std::array<cl::CommandQueue, 2> queues_;
  cl::Buffer buffer_;
  cl::Kernel kernel_;
  cl_uint launches_ = 0;
};

/// Runs a hundred small launches and finishes them: from a command buffer where the platform has those.
class Replay final : public Trial {
 public:
  explicit Replay(const Target& target)
      : target_(target),
        buffer_(target.context, CL_MEM_COPY_HOST_PTR, kCounterBytes, host_.data()),
        kernel_(target.build(kCountingSource), "count") {
    kernel_.setArg(0, buffer_);
    if (!target.device.getInfo<CL_DEVICE_EXTENSIONS>().contains("cl_khr_command_buffer")) return;
    recording_.emplace(target.queue);
    for (unsigned index = 0; index < kLaunches; ++index) recording_->launch(kernel_, kCounters);
    recording_->finalize();
  }

  void run() override {
    if (recording_) recording_->enqueue();
    for (unsigned index = 0; !recording_ && index < kLaunches; ++index)
      target_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, kCounters);
    target_.queue.finish();
    launches_ += kLaunches;
  }

  void verify() override {
    target_.queue.enqueueReadBuffer(buffer_, CL_TRUE, 0, kCounterBytes, host_.data());
    checkCounts(host_, launches_);
  }

 private:
  static constexpr unsigned kLaunches = 100;

  const Target& target_;
  std::array<cl_uint, kCounters> host_{};
  cl::Buffer buffer_;
  cl::Kernel kernel_;
  std::optional<CommandBuffer> recording_;
  cl_uint launches_ = 0;
};

/// Creates a buffer, fills it, reads its last word and releases it.
class Temporary final : public Trial {
 public:
  Temporary(const Target& target, size_t bytes) : target_(target), bytes_(bytes) {}

  void run() override {
    const cl::Buffer buffer(target_.context, CL_MEM_READ_WRITE, bytes_);
    target_.queue.enqueueFillBuffer(buffer, ++written_, 0, bytes_);
    target_.queue.enqueueReadBuffer(buffer, CL_TRUE, bytes_ - sizeof found_, sizeof found_, &found_);
  }
  void verify() override {
    if (found_ != written_) throw std::runtime_error(format("read {} after writing {}", found_, written_));
  }

 private:
  const Target& target_;
  size_t bytes_;
  cl_uint written_ = 0;
  cl_uint found_ = 0;
};

Case counting(const char* name, Counters::Step step, unsigned operations = 1) {
  return {name,        [step](const Target& target) { return std::make_unique<Counters>(target, step); },
          true,        0,
          Bound::None, operations};
}

Case temporary(const char* name, size_t bytes) {
  return {name, [bytes](const Target& target) { return std::make_unique<Temporary>(target, bytes); }};
}

}  // namespace

std::vector<Case> callSuite(const SuiteOptions& /*options*/) {
  return {counting("launch and finish", &Counters::launchAndFinish),
          counting("launch in a batch", &Counters::batch, kBatch),
          counting("launch in a batch, with events", &Counters::batchWithEvents, kBatch),
          counting("chain across two queues", &Counters::chain, kBatch),
          counting("write, launch and read", &Counters::writeLaunchRead),
          counting("launch, map and unmap", &Counters::launchMapUnmap),
          temporary("temporary buffer, 64 KiB", 64 * kKiB),
          temporary("temporary buffer, 64 MiB", 64 * kMiB),
          {"replay 100 launches", [](const Target& target) { return std::make_unique<Replay>(target); }, false}};
}

}  // namespace cruller::bench
