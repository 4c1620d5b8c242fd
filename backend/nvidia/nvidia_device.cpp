#include "backend/nvidia/nvidia_device.hpp"

#include <deque>

#include "backend/failure.hpp"
#include "backend/nvidia/channel.hpp"
#include "backend/nvidia/nvidia_kernel.hpp"
#include "support/host_pages.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace cruller::backend::nvidia {
namespace {

using Attribute = cuda::DeviceAttribute;

constexpr uint32_t kNvidiaVendorId = 0x10de;
constexpr unsigned kOldestCapability = 60;
constexpr size_t kPage = 4 * kKiB;

class NvidiaDevice final : public Device {
 public:
  explicit NvidiaDevice(cuda::Ordinal ordinal)
      : ordinal_(ordinal),
        capability_((10 * attribute(Attribute::CapabilityMajor)) + attribute(Attribute::CapabilityMinor)) {
    std::array<char, 256> name{};
    check(driver().deviceName(name.data(), name.size() - 1, ordinal), "giving its name");
    check(driver().deviceUuid(&capabilities_.uuid, ordinal), "giving its UUID");
    check(driver().deviceMemory(&capabilities_.memoryBytes, ordinal), "giving its memory size");
    if (capability_ < kOldestCapability) {
      throw Failure(Failure::Kind::Unavailable, format("{} is older than compute capability 6.0", name.data()));
    }
    capabilities_.kind = Capabilities::Kind::Gpu;
    capabilities_.name = name.data();
    capabilities_.vendorId = kNvidiaVendorId;
    capabilities_.pciAddress = {attribute(Attribute::PciDomain), attribute(Attribute::PciBus),
                                attribute(Attribute::PciDevice), 0};
    capabilities_.cuda = {capability_, attribute(Attribute::RegistersPerBlock), attribute(Attribute::CopyEngines),
                          attribute(Attribute::KernelTimeout) != 0, attribute(Attribute::Integrated) != 0};
    capabilities_.computeUnits = attribute(Attribute::Multiprocessors);
    capabilities_.clockMhz = attribute(Attribute::ClockKilohertz) / 1000;
    capabilities_.cacheBytes = attribute(Attribute::L2Bytes);
    capabilities_.cacheLineBytes = 128;
    capabilities_.localMemoryBytes = attribute(Attribute::SharedBytesWithOptIn);
    capabilities_.hasDedicatedLocalMemory = true;
    capabilities_.correctsErrors = attribute(Attribute::EccEnabled) != 0;
    capabilities_.maxGroupSize = attribute(Attribute::MaxThreadsPerBlock);
    capabilities_.maxGroupExtent = {attribute(Attribute::MaxBlockX), attribute(Attribute::MaxBlockY),
                                    attribute(Attribute::MaxBlockZ)};
    capabilities_.maxGroupCount = {attribute(Attribute::MaxGridX), attribute(Attribute::MaxGridY),
                                   attribute(Attribute::MaxGridZ)};
    capabilities_.groupSizeMultiple = attribute(Attribute::WarpSize);
    capabilities_.preferredGroupSize = 256;
    capabilities_.subGroupsProgressIndependently = true;
    capabilities_.timerResolutionNanoseconds = 1000;
    capabilities_.isAsynchronous = true;
    capabilities_.coalescesAccesses = true;
  }

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }

  Address allocate(size_t bytes) override {
    const CurrentContext current(context());
    Address address = 0;
    const cuda::Result result = driver().allocate(&address, bytes);
    if (result == cuda::kOutOfMemory) return 0;
    check(result, "allocating memory");
    return address;
  }

  void free(Address address, size_t /*bytes*/) noexcept override {
    const CurrentContext current(context_);
    driver().free(address);
  }

  /// Registering huge pages is about ten times faster than having CUDA allocate.
  PinnedMemory allocatePinned(size_t bytes) override {
    const CurrentContext current(context());
    bytes = roundUp(bytes, kPage);
    PinnedMemory memory{allocateHostPages(bytes), 0};
    if (memory.pointer == nullptr) return {};
    if (driver().registerHost(memory.pointer, bytes, cuda::kHostPortableAndMapped) != cuda::kSuccess ||
        driver().hostAddress(&memory.address, memory.pointer, 0) != cuda::kSuccess) {
      freePinned(memory.pointer, bytes);
      return {};
    }
    return memory;
  }

  void freePinned(void* pointer, size_t bytes) noexcept override {
    const CurrentContext current(context_);
    driver().unregisterHost(pointer);
    freeHostPages(pointer, roundUp(bytes, kPage));
  }

  void* allocateShared(size_t bytes) override {
    const CurrentContext current(context());
    // CUDA would oversubscribe the GPU, and a kernel would then crawl or hang instead of this call failing.
    size_t freeBytes = 0;
    size_t totalBytes = 0;
    check(driver().memoryInfo(&freeBytes, &totalBytes), "allocating memory");
    void* pointer = nullptr;
    const size_t promised = sharedBytes_ += bytes;
    if (promised > freeBytes || driver().allocateManaged(&pointer, bytes, cuda::kAttachGlobal) != cuda::kSuccess) {
      sharedBytes_ -= bytes;
    }
    return pointer;
  }

  void freeShared(void* pointer, size_t bytes) noexcept override {
    free(reinterpret_cast<Address>(pointer), bytes);
    sharedBytes_ -= bytes;
  }

  std::unique_ptr<Kernel> createKernel(std::shared_ptr<const compiler::Module> module,
                                       const compiler::KernelInfo& kernel) override {
    return std::make_unique<NvidiaKernel>(
        KernelTarget{context(), capability_, capabilities_.computeUnits, capabilities_.localMemoryBytes},
        std::move(module), kernel);
  }

  std::unique_ptr<Stream> createStream() override { return std::make_unique<LentChannel>(*this); }

 private:
  class LentChannel final : public Stream {
   public:
    explicit LentChannel(NvidiaDevice& device) : device_(device), channel_(device.takeChannel()) {}
    ~LentChannel() override {
      const std::scoped_lock lock(device_.mutex_);
      device_.idleChannels_.push_back(&channel_);
    }
    LentChannel(const LentChannel&) = delete;
    LentChannel& operator=(const LentChannel&) = delete;

    void launch(const Launch& launch) override { channel_.launch(launch); }
    void transfer(const transfer::Copy& copy) override { channel_.transfer(copy); }
    void follow(Stream& other, Ticket ticket) override {
      channel_.follow(static_cast<LentChannel&>(other).channel_, ticket);
    }
    std::unique_ptr<Timer> startTimer() override { return channel_.startTimer(); }
    std::unique_ptr<Recording> record(FunctionRef<void(Stream&)> issue) override {
      return channel_.record([&] { issue(*this); });
    }
    void replay(const Recording& recording) override { channel_.replay(recording); }
    Ticket mark(bool observed) override { return channel_.mark(observed); }
    Ticket poll(Ticket wanted) override { return channel_.poll(wanted); }
    void wait(Ticket ticket) override { channel_.wait(ticket); }

   private:
    NvidiaDevice& device_;
    Channel& channel_;
  };

  [[nodiscard]] unsigned attribute(Attribute which) const {
    int value = 0;
    check(driver().deviceAttribute(&value, which, ordinal_), "describing itself");
    return value;
  }

  /// The primary context, which CUDA libraries in the same process share. It is kept until the process ends.
  cuda::Context context() {
    if (generation_ != forkGeneration)
      throw Failure(Failure::Kind::Unavailable, "CUDA does not work in a forked child");
    // Not call_once: an exception that passes through the C library's part of it aborts, with libgcc linked statically.
    // Threads that race here are given the same context.
    cuda::Context primary = context_;
    if (primary == nullptr) {
      check(driver().retainPrimaryContext(&primary, ordinal_), "starting up");
      context_ = primary;
    }
    return primary;
  }

  Channel& takeChannel() {
    // A cache line for each flag, so that polling one does not slow the GPU's write to another.
    constexpr size_t kSlotBytes = 128;
    cuda::Context owner = context();
    const std::scoped_lock lock(mutex_);
    if (!idleChannels_.empty()) {
      Channel* channel = idleChannels_.back();
      idleChannels_.pop_back();
      return *channel;
    }
    const size_t offset = channels_.size() * kSlotBytes % kPage;
    if (offset == 0) {
      counters_ = allocate(kPage);
      flags_ = allocatePinned(kPage);
      if (flags_.pointer == nullptr || counters_ == 0)
        throw Failure(Failure::Kind::OutOfResources, "no memory for another stream");
      std::fill_n(static_cast<char*>(flags_.pointer), kPage, 0);
    }
    return channels_.emplace_back(owner, clock_,
                                  PinnedMemory{static_cast<char*>(flags_.pointer) + offset, flags_.address + offset},
                                  counters_ + offset);
  }

  cuda::Ordinal ordinal_;
  unsigned capability_;
  Capabilities capabilities_;
  uint32_t generation_ = forkGeneration;
  std::atomic<cuda::Context> context_ = nullptr;
  EventClock clock_;
  std::atomic<uint64_t> sharedBytes_ = 0;

  std::mutex mutex_;
  std::deque<Channel> channels_;
  std::vector<Channel*> idleChannels_;
  PinnedMemory flags_{};
  Address counters_ = 0;
};

}  // namespace

std::vector<std::unique_ptr<Device>> discoverDevices() {
  std::vector<std::unique_ptr<Device>> devices;
  int count = 1;
  for (int index = 0; index < count; ++index) {
    try {
      cuda::Ordinal ordinal = 0;
      check(driver().deviceCount(&count), "being counted");
      check(driver().deviceAt(&ordinal, index), "being listed");
      devices.push_back(std::make_unique<NvidiaDevice>(ordinal));
    } catch (const Failure& failure) {
      log(LogLevel::Debug, "no NVIDIA GPU {}: {}", index, failure.what());
    }
  }
  return devices;
}

}  // namespace cruller::backend::nvidia
