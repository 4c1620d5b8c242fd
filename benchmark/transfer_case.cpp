#include "benchmark/transfer_case.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace cruller::bench {
namespace {

using Kind = Place::Kind;

std::string describePlace(const Place& place) {
  static constexpr std::array kKinds{"buffer", "image", "pageable", "pinned"};
  static constexpr std::array kImages{"2D ", "3D ", "2D array ", "1D ", "1D array ", "1D buffer "};
  std::string text = place.kind == Kind::Image ? kImages[place.imageType - CL_MEM_OBJECT_IMAGE2D] : "";
  text += kKinds[static_cast<size_t>(place.kind)];
  if (place.hostSkew) text += format(" on host+{}", *place.hostSkew);
  if (place.packedOffset) return format("{}+{}", text, *place.packedOffset);
  return format("{} {}x{}x{}@{},{},{}", text, place.size[0], place.size[1], place.size[2], place.origin[0],
                place.origin[1], place.origin[2]);
}

class Generator {
 public:
  Generator(std::mt19937_64& random, const RandomLimits& limits) : random_(random), limits_(limits) {}

  TransferCase generate() {
    alignment_ = pick({1, 4, 16});
    const bool fills = between(0, 4) == 0;
    const Kind device = between(0, 1) == 0 ? Kind::Buffer : Kind::Image;
    const Kind other =
        fills ? device : pick({Kind::Buffer, Kind::Buffer, Kind::Image, Kind::Pageable, Kind::Pageable, Kind::Pinned});
    const bool hasImage = device == Kind::Image || other == Kind::Image;
    const bool isLinear = !hasImage && (fills || between(0, 1) == 0);

    transfer_.elementBytes = hasImage ? size_t{1} << between(0, 4) : fills ? size_t{1} << between(0, 7) : 1;
    transfer_.isBlocking = between(0, 1) == 0;
    alignment_ = std::max(alignment_, transfer_.elementBytes);
    imageType_ =
        hasImage ? pick<cl_mem_object_type>({CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D,
                                             CL_MEM_OBJECT_IMAGE3D, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE1D,
                                             CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER})
                 : pick<cl_mem_object_type>({CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D});
    chooseRegion(isLinear, hasImage);
    transfer_.destination = place(device, isLinear, hasImage);
    if (!fills) transfer_.source = place(other, isLinear, hasImage);
    if (!fills && between(0, 1) == 0) std::swap(transfer_.destination, *transfer_.source);
    return transfer_;
  }

 private:
  size_t between(size_t low, size_t high) { return low + (random_() % (high - low + 1)); }

  template <typename T = size_t>
  T pick(std::initializer_list<std::type_identity_t<T>> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }
  Kind pick(std::initializer_list<Kind> choices) { return pick<Kind>(choices); }

  /// Every order of magnitude is as likely as any other.
  size_t logUniform(size_t low, size_t high) {
    const double fraction = static_cast<double>(between(0, 1000)) / 1000;
    return std::lround(static_cast<double>(low) *
                       std::pow(static_cast<double>(std::max(low, high)) / static_cast<double>(low), fraction));
  }

  [[nodiscard]] bool hasRows() const {
    return imageType_ == CL_MEM_OBJECT_IMAGE2D || imageType_ == CL_MEM_OBJECT_IMAGE3D ||
           imageType_ == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  [[nodiscard]] bool hasSlices() const {
    return imageType_ == CL_MEM_OBJECT_IMAGE3D || imageType_ == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           imageType_ == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  }

  void chooseRegion(bool isLinear, bool hasImage) {
    size_t left = logUniform(limits_.minBytes, limits_.maxBytes);
    // Within the image sizes that every driver has.
    const size_t most = !hasImage ? left : imageType_ == CL_MEM_OBJECT_IMAGE3D ? 1900 : 8000;
    Size3& region = transfer_.region;
    const size_t widest = std::min(left, most * transfer_.elementBytes);
    region = {
        roundUp(
            isLinear ? left : logUniform(std::clamp<size_t>(left / most / (hasSlices() ? 64 : 1), 1, widest), widest),
            alignment_),
        1, 1};
    if (isLinear) return;
    left = divideUp(left, region[0]);
    if (hasSlices()) region[2] = hasRows() ? logUniform(1, std::min<size_t>(left, 1900)) : std::min<size_t>(left, 1900);
    if (hasRows()) region[1] = std::min<size_t>(divideUp(left, region[2]), most);
  }

  Place place(Kind kind, bool isLinear, bool hasImage) {
    const bool isHost = kind == Kind::Pageable || kind == Kind::Pinned;
    Place made = Place::packed(kind, between(0, 9) * alignment_);
    if (!isLinear && (kind != Kind::Buffer || !hasImage)) {
      Size3 size = transfer_.region;
      Size3 origin{};
      const std::array margins{between(0, 3) != 0, hasRows() && between(0, 1) == 0, hasSlices() && between(0, 1) == 0};
      for (size_t axis = 0; axis < 3; ++axis) {
        const size_t unit = axis == 0 ? alignment_ : 1;
        if (margins[axis]) origin[axis] = between(0, 2) * unit;
        if (margins[axis]) size[axis] += origin[axis] + (between(0, 2) * unit);
      }
      if (imageType_ == CL_MEM_OBJECT_IMAGE3D) size[2] = std::max<size_t>(size[2], 2);
      made = kind == Kind::Image ? Place::image(imageType_, size, origin) : Place::pitched(kind, size, origin);
    }
    if (limits_.wrapsHostMemory && (isHost || between(0, 2) == 0)) {
      made.hostSkew = between(0, 1) == 0 ? 0 : between(1, 63);
      if (kind == Kind::Image && imageType_ != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        made.rowPadding = between(0, 2) * transfer_.elementBytes;
    }
    return made;
  }

  std::mt19937_64& random_;
  RandomLimits limits_;
  TransferCase transfer_;
  size_t alignment_ = 1;
  cl_mem_object_type imageType_ = 0;
};

}  // namespace

Place Place::packed(Kind kind, size_t offset) {
  Place place;
  place.kind = kind;
  place.packedOffset = offset;
  return place;
}

Place Place::pitched(Kind kind, const Size3& size, const Size3& origin) {
  Place place;
  place.kind = kind;
  place.size = size;
  place.origin = origin;
  return place;
}

Place Place::image(cl_mem_object_type type, const Size3& size, const Size3& origin) {
  Place place = pitched(Kind::Image, size, origin);
  place.imageType = type;
  return place;
}

std::string TransferCase::describe() const {
  return format("{}x{}x{}/{} {} > {}", region[0], region[1], region[2], elementBytes,
                source ? describePlace(*source) : "fill", describePlace(destination));
}

Bound TransferCase::bound() const {
  if (!source) return Bound::Fill;
  return std::max(source->kind, destination.kind) >= Kind::Pageable ? Bound::Transfer : Bound::Copy;
}

TransferCase randomTransfer(std::mt19937_64& random, const RandomLimits& limits) {
  return Generator(random, limits).generate();
}

}  // namespace cruller::bench
