#include "benchmark/ceilings.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <barrier>
#include <thread>

#include "support/host_pages.hpp"
#include "support/process.hpp"
#include "support/thread.hpp"

namespace cruller::bench {
namespace {

constexpr cl_uint kValue = 0x01234567;

void expectValue(cl_uint found) {
  if (found != kValue) throw std::runtime_error("the last word was not written");
}

class KernelStream final : public Trial {
 public:
  KernelStream(const Target& target, size_t bytes, bool copies)
      : queue_(target.queue),
        bytes_(bytes),
        from_(target.context, CL_MEM_READ_WRITE, bytes),
        to_(target.context, CL_MEM_READ_WRITE, bytes) {
    const char* source = R"(
      kernel void stream(global uint4* to, const global uint4* from, uint value) {
        const size_t i = get_group_id(0) * 512 + get_local_id(0);
        const uint4 a = COPIES ? from[i] : (uint4)value, b = COPIES ? from[i + 256] : (uint4)value;
        to[i] = a;
        to[i + 256] = b;
      })";
    kernel_ = cl::Kernel(target.build(source, copies ? "-DCOPIES=1" : "-DCOPIES=0"), "stream");
    kernel_.setArg(0, to_);
    kernel_.setArg(1, from_);
    kernel_.setArg(2, kValue);
    queue_.enqueueFillBuffer(from_, kValue, 0, bytes);
    queue_.enqueueFillBuffer(to_, cl_uint{0}, 0, bytes);
  }

  void run() override {
    queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, bytes_ / 32, 256);
    queue_.finish();
  }
  void verify() override {
    cl_uint last = 0;
    queue_.enqueueReadBuffer(to_, CL_TRUE, bytes_ - sizeof last, sizeof last, &last);
    expectValue(last);
  }

 private:
  cl::CommandQueue queue_;
  size_t bytes_;
  cl::Buffer from_;
  cl::Buffer to_;
  cl::Kernel kernel_;
};

/// Every processor writes its share of huge pages with streaming stores.
class HostStream final : public Trial {
 public:
  HostStream(size_t bytes, bool copies)
      : count_(bytes / sizeof(__m128i)),
        copies_(copies),
        to_(static_cast<__m128i*>(allocateHostPages(2 * bytes))),
        turn_(usableProcessors()) {
    if (to_ == nullptr) throw std::bad_alloc();
    std::fill_n(to_ + count_, count_, _mm_set1_epi32(kValue));
    int processor = home_;
    for (unsigned share = 1; share < usableProcessors(); ++share) {
      processor = processorAfter(processor);
      helpers_.emplace_back([this, share, processor] {
        const ProcessorPin pin(processor);
        while (turn_.arrive_and_wait(), !isOver_) move(share);
      });
    }
  }
  ~HostStream() override {
    isOver_ = true;
    turn_.arrive_and_wait();
    helpers_.clear();
    freeHostPages(to_, 2 * count_ * sizeof(__m128i));
  }
  HostStream(const HostStream&) = delete;
  HostStream& operator=(const HostStream&) = delete;

  void run() override {
    const ProcessorPin pin(home_);
    turn_.arrive_and_wait();
    move(0);
  }
  void verify() override { expectValue(_mm_cvtsi128_si32(to_[count_ - 1])); }

 private:
  void move(size_t share) {
    __m128i* const end = to_ + (count_ * (share + 1) / usableProcessors());
    const size_t distance = count_;
    const bool copies = copies_;
    for (__m128i* at = to_ + (count_ * share / usableProcessors()); at < end; ++at) {
      _mm_stream_si128(at, copies ? at[distance] : _mm_set1_epi32(kValue));
    }
    _mm_sfence();
    turn_.arrive_and_wait();
  }

  size_t count_;
  bool copies_;
  __m128i* to_;
  int home_ = processorAfter(-1);
  std::barrier<> turn_;
  std::atomic<bool> isOver_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::vector<Case> ceilingCases(bool isGpu, size_t bytes) {
  std::vector<Case> cases;
  for (const bool copies : {true, false}) {
    const auto prepare = [=](const Target& target) -> std::unique_ptr<Trial> {
      if (isGpu) return std::make_unique<KernelStream>(target, bytes, copies);
      return std::make_unique<HostStream>(bytes, copies);
    };
    cases.push_back({copies ? "ceiling: plain copy loop" : "ceiling: plain fill loop", prepare, false, bytes,
                     copies ? Bound::Copy : Bound::Fill, 1, true});
  }
  return cases;
}

}  // namespace cruller::bench
