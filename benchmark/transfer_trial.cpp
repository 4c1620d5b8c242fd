#include <algorithm>
#include <cstdlib>

#include "benchmark/noise.hpp"
#include "benchmark/transfer_case.hpp"
#include "support/text.hpp"

namespace cruller::bench {
namespace {

using Kind = Place::Kind;
using HostBlock = std::unique_ptr<unsigned char, void (*)(void*)>;

// After a packed box, to show writes that run past it.
constexpr size_t kTrailingBytes = 128;

/// Ordinary memory, as an application gets from malloc.
HostBlock allocate(size_t bytes) {
  return {static_cast<unsigned char*>(std::aligned_alloc(4096, roundUp(bytes, 4096))), std::free};
}

cl_image_format formatOf(size_t pixelBytes) {
  if (pixelBytes <= 2) return {pixelBytes == 1 ? cl_channel_order{CL_R} : CL_RG, CL_UNSIGNED_INT8};
  return {CL_RGBA, pixelBytes == 4   ? cl_channel_type{CL_UNSIGNED_INT8}
                   : pixelBytes == 8 ? CL_UNSIGNED_INT16
                                     : CL_UNSIGNED_INT32};
}

/// The memory of one Place, filled with noise.
class Side {
 public:
  Side(const Target& target, const Place& place, const TransferCase& transfer, uint64_t seed)
      : rowPitch(place.packedOffset ? transfer.region[0] : place.size[0] + place.rowPadding),
        slicePitch(rowPitch * (place.packedOffset ? transfer.region[1] : place.size[1])),
        start(place.packedOffset.value_or(place.origin[0] + (place.origin[1] * rowPitch) +
                                          (place.origin[2] * slicePitch))),
        bytes(place.packedOffset ? start + volume(transfer.region) + kTrailingBytes : slicePitch * place.size[2]),
        queue_(target.queue),
        place_(place),
        pixelBytes_(transfer.elementBytes),
        seed_(seed) {
    const size_t skew = place.hostSkew.value_or(0);
    if (place.kind == Kind::Pinned) {
      memory = cl::Buffer(target.context, CL_MEM_ALLOC_HOST_PTR, bytes + skew);
      mapped_ =
          queue_.enqueueMapBuffer(cl::Buffer(memory(), true), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes + skew);
    } else {
      block_ = allocate(bytes + skew);
    }
    host = static_cast<unsigned char*>(mapped_ != nullptr ? mapped_ : block_.get()) + skew;
    fillWithNoise({host, bytes}, seed);
    if (isHost()) return;

    const cl_mem_flags flags = place.hostSkew ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    if (place.kind == Kind::Buffer || place.imageType == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      memory = cl::Buffer(target.context, flags, bytes, host);
    if (place.kind == Kind::Image) createImage(target, flags);
    if (!place.hostSkew) block_.reset();
  }
  ~Side() {
    if (mapped_ != nullptr) clEnqueueUnmapMemObject(queue_(), memory(), mapped_, 0, nullptr, nullptr);
    clFinish(queue_());
    memory = cl::Memory();  // Before the block that it may wrap.
  }
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;

  [[nodiscard]] bool isHost() const { return place_.kind >= Kind::Pageable; }
  [[nodiscard]] bool isImage() const { return place_.kind == Kind::Image; }
  [[nodiscard]] bool isPacked() const { return place_.packedOffset.has_value(); }
  [[nodiscard]] const Size3& origin() const { return place_.origin; }

  /// A size or position as the image calls take it.
  [[nodiscard]] Size3 inPixels(Size3 size) const {
    size[0] /= pixelBytes_;
    if (place_.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY) std::swap(size[1], size[2]);
    return size;
  }
  [[nodiscard]] bool hasSlices() const {
    const cl_mem_object_type type = place_.imageType;
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  }

  [[nodiscard]] HostBlock firstContents() const {
    HostBlock contents = allocate(bytes);
    fillWithNoise({contents.get(), bytes}, seed_);
    return contents;
  }

  [[nodiscard]] HostBlock contents() const {
    // Reading an image leaves the padding of its rows alone.
    HostBlock now = place_.rowPadding != 0 ? firstContents() : allocate(bytes);
    if (isHost()) {
      std::copy_n(host, bytes, now.get());
    } else if (isImage()) {
      check(clEnqueueReadImage(queue_(), memory(), CL_TRUE, Size3{}.data(), inPixels(place_.size).data(), rowPitch,
                               hasSlices() ? slicePitch : 0, now.get(), 0, nullptr, nullptr),
            "clEnqueueReadImage");
    } else {
      check(clEnqueueReadBuffer(queue_(), memory(), CL_TRUE, 0, bytes, now.get(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    }
    return now;
  }

  const size_t rowPitch;
  const size_t slicePitch;
  const size_t start;
  const size_t bytes;
  unsigned char* host = nullptr;
  cl::Memory memory;

 private:
  void createImage(const Target& target, cl_mem_flags flags) {
    const cl_image_format format = formatOf(pixelBytes_);
    const bool isOnBuffer = memory() != nullptr;
    const cl_image_desc description{place_.imageType,
                                    place_.size[0] / pixelBytes_,
                                    place_.size[1],
                                    place_.size[2],
                                    place_.size[2],
                                    isOnBuffer ? 0 : rowPitch,
                                    hasSlices() ? slicePitch : 0,
                                    0,
                                    0,
                                    {memory()}};
    cl_int code = CL_SUCCESS;
    memory = cl::Memory(clCreateImage(target.context(), isOnBuffer ? 0 : flags, &format, &description,
                                      isOnBuffer ? nullptr : host, &code),
                        false);
    check(code, "clCreateImage");
  }

  cl::CommandQueue queue_;
  Place place_;
  size_t pixelBytes_;
  uint64_t seed_;
  HostBlock block_{nullptr, std::free};
  void* mapped_ = nullptr;
};

class TransferTrial final : public Trial {
 public:
  TransferTrial(const Target& target, const TransferCase& transfer)
      : queue_(target.queue), transfer_(transfer), to_(target, transfer.destination, transfer, 1) {
    if (transfer.source) from_.emplace(target, *transfer.source, transfer, 2);
    fillWithNoise(pattern_, 3);
    const size_t channelBytes = std::max<size_t>(transfer.elementBytes / 4, 1);
    for (size_t channel = 0; channel < colour_.size() && to_.isImage(); ++channel) {
      std::memcpy(&colour_[channel], &pattern_[channel * channelBytes], channelBytes);
    }
  }

  void run() override {
    if (!from_) {
      check(fill(), "filling");
    } else if (to_.isHost()) {
      check(exchange(*from_, to_, clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage), "reading");
    } else if (from_->isHost()) {
      check(exchange(to_, *from_, clEnqueueWriteBuffer, clEnqueueWriteBufferRect, clEnqueueWriteImage), "writing");
    } else {
      check(copy(*from_), "copying");
    }
    queue_.finish();
  }

  void verify() override {
    const HostBlock expected = to_.firstContents();
    const HostBlock source = from_ ? from_->firstContents() : allocate(transfer_.region[0]);
    for (size_t at = 0; !from_ && at < transfer_.region[0]; ++at)
      source.get()[at] = pattern_[at & (transfer_.elementBytes - 1)];
    for (size_t slice = 0; slice < transfer_.region[2]; ++slice) {
      for (size_t row = 0; row < transfer_.region[1]; ++row) {
        const auto offset = [&](const Side& side) {
          return side.start + (slice * side.slicePitch) + (row * side.rowPitch);
        };
        std::memcpy(expected.get() + offset(to_), source.get() + (from_ ? offset(*from_) : 0), transfer_.region[0]);
      }
    }
    const HostBlock actual = to_.contents();
    if (std::memcmp(expected.get(), actual.get(), to_.bytes) == 0) return;
    const auto [wanted, found] = std::mismatch(expected.get(), expected.get() + to_.bytes, actual.get());
    throw std::runtime_error(format("byte {} is {}, not {}", wanted - expected.get(), int{*found}, int{*wanted}));
  }

 private:
  cl_int fill() {
    if (to_.isImage()) {
      return clEnqueueFillImage(queue_(), to_.memory(), colour_.data(), to_.inPixels(to_.origin()).data(),
                                to_.inPixels(transfer_.region).data(), 0, nullptr, nullptr);
    }
    return clEnqueueFillBuffer(queue_(), to_.memory(), pattern_.data(), transfer_.elementBytes, to_.start,
                               transfer_.region[0], 0, nullptr, nullptr);
  }

  cl_int exchange(const Side& device, const Side& host, auto linear, auto rect, auto image) {
    const cl_bool blocking = transfer_.isBlocking ? CL_TRUE : CL_FALSE;
    if (device.isImage()) {
      return image(queue_(), device.memory(), blocking, device.inPixels(device.origin()).data(),
                   device.inPixels(transfer_.region).data(), host.rowPitch, device.hasSlices() ? host.slicePitch : 0,
                   host.host + host.start, 0, nullptr, nullptr);
    }
    if (device.isPacked())
      return linear(queue_(), device.memory(), blocking, device.start, transfer_.region[0], host.host + host.start, 0,
                    nullptr, nullptr);
    return rect(queue_(), device.memory(), blocking, device.origin().data(), host.origin().data(),
                transfer_.region.data(), device.rowPitch, device.slicePitch, host.rowPitch, host.slicePitch, host.host,
                0, nullptr, nullptr);
  }

  cl_int copy(const Side& from) {
    cl_mem source = from.memory();
    cl_mem destination = to_.memory();
    const Size3 pixels = (from.isImage() ? from : to_).inPixels(transfer_.region);
    const Size3 fromPixel = from.inPixels(from.origin());
    const Size3 toPixel = to_.inPixels(to_.origin());
    if (from.isImage() && to_.isImage())
      return clEnqueueCopyImage(queue_(), source, destination, fromPixel.data(), toPixel.data(), pixels.data(), 0,
                                nullptr, nullptr);
    if (from.isImage())
      return clEnqueueCopyImageToBuffer(queue_(), source, destination, fromPixel.data(), pixels.data(), to_.start, 0,
                                        nullptr, nullptr);
    if (to_.isImage())
      return clEnqueueCopyBufferToImage(queue_(), source, destination, from.start, toPixel.data(), pixels.data(), 0,
                                        nullptr, nullptr);
    if (from.isPacked())
      return clEnqueueCopyBuffer(queue_(), source, destination, from.start, to_.start, transfer_.region[0], 0, nullptr,
                                 nullptr);
    return clEnqueueCopyBufferRect(queue_(), source, destination, from.origin().data(), to_.origin().data(),
                                   transfer_.region.data(), from.rowPitch, from.slicePitch, to_.rowPitch,
                                   to_.slicePitch, 0, nullptr, nullptr);
  }

  cl::CommandQueue queue_;
  TransferCase transfer_;
  Side to_;
  std::optional<Side> from_;
  std::array<unsigned char, 128> pattern_{};
  std::array<cl_uint, 4> colour_{};
};

}  // namespace

std::unique_ptr<Trial> prepareTransfer(const Target& target, const TransferCase& transfer) {
  return std::make_unique<TransferTrial>(target, transfer);
}

}  // namespace cruller::bench
