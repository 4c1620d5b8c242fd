#include "backend/cpu/passes/wide_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "backend/cpu/passes/transposition.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

// In elements. Beyond it, gathering wins over loading the gaps too.
constexpr int64_t kMaxStride = 8;

class AccessWidener {
 public:
  AccessWidener(WideBuilder& builder, Instruction& access, const Mask& mask)
      : builder_(builder),
        access_(access),
        mask_(mask),
        width_(builder.options.width),
        pointer_(getLoadStorePointerOperand(&access)),
        shape_(builder.shapes.of(pointer_)),
        root_(builder.root(pointer_)),
        element_(getLoadStoreType(&access)->getScalarType()),
        elementBytes_(static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(element_))),
        count_(WideBuilder::scalarsOf(getLoadStoreType(&access)).size()) {
    if (auto* store = dyn_cast<StoreInst>(&access)) stored_ = builder.parts(store->getValueOperand());
  }

  Parts widen() {
    if (shape_.isUniform()) return storeOneLane();
    if (isScattered(access_, shape_)) return scattered(false);
    if (Value* first = provenFirstAddress()) return contiguous(first);

    Value* places = builder_.CreateFreeze(
        root_ ? builder_.low(pointer_)
              : builder_.CreatePtrToInt(builder_.vector(pointer_), builder_.wide(builder_.getInt64Ty())));
    Value* first = builder_.CreateExtractElement(places, uint64_t{0});
    Value* expected = builder_.CreateAdd(builder_.splat(first), builder_.steps(first->getType(), shape_.stride));
    Value* strays = builder_.CreateAnd(builder_.CreateICmpNE(places, expected), mask_.lanes);
    return builder_.choose(
        builder_.CreateNot(builder_.any(strays)),
        [&] {
          return contiguous(root_ ? builder_.CreatePtrAdd(root_, first)
                                  : builder_.CreateIntToPtr(first, pointer_->getType()));
        },
        [&] { return scattered(true); });
  }

 private:
  [[nodiscard]] bool isLoad() const { return stored_.empty(); }

  template <typename Access>
  Access* annotated(Access* wide) {
    wide->copyMetadata(access_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return wide;
  }

  Value* plainLoad(Type* type, Value* address) {
    LoadInst* load = annotated(builder_.CreateAlignedLoad(type, address, Align(1)));
    load->copyMetadata(access_, {LLVMContext::MD_invariant_load});
    return load;
  }

  Value* component(Value* address, int64_t index) { return builder_.CreateConstGEP1_64(element_, address, index); }

  /// Work-items that store to one place race, so any of them may win.
  Parts storeOneLane() {
    Value* lane = builder_.firstActiveLane(mask_);
    for (const auto [index, part] : enumerate(stored_)) {
      annotated(builder_.CreateAlignedStore(builder_.CreateExtractElement(part, lane),
                                            component(builder_.base(pointer_), static_cast<int64_t>(index)), Align(1)));
    }
    return {};
  }

  /// The address from which the active lanes are strided, when that needs no test.
  Value* provenFirstAddress() {
    if (shape_.kind == Shape::Kind::Strided) return builder_.base(pointer_);
    // Lanes that had wrapped differently would be 4 GiB apart, which one small object does not allow.
    if (shape_.kind != Shape::Kind::Wrapping || root_ == nullptr) return nullptr;
    Value* first = builder_.base(pointer_);
    if (mask_.firstIsActive) return first;
    Type* offset = builder_.getInt32Ty();
    return builder_.CreatePtrAdd(
        root_, builder_.CreateSub(builder_.CreatePtrToInt(first, offset), builder_.CreatePtrToInt(root_, offset)));
  }

  Parts contiguous(Value* first) {
    const int64_t stride = shape_.stride / elementBytes_;
    if (stride >= count_) return interleaved(first, stride, stored_, count_);
    Parts loaded;
    for (int64_t index = 0; index < count_; ++index) {
      Value* address = component(first, index);
      const Parts part = isLoad() ? Parts() : Parts{stored_[index]};
      if (stride == 0) {
        loaded.push_back(builder_.splat(plainLoad(element_, address)));
      } else {
        append_range(loaded, stride < 0 ? reversed(address, part) : interleaved(address, stride, part, 1));
      }
    }
    return loaded;
  }

  Parts reversed(Value* first, const Parts& stored) {
    Value* lowest = component(first, 1 - int64_t{width_});
    const Parts loaded = transfer(lowest, builder_.CreateVectorReverse(mask_.lanes), nullptr,
                                  isLoad() ? nullptr : builder_.CreateVectorReverse(stored[0]));
    return isLoad() ? Parts{builder_.CreateVectorReverse(loaded[0])} : Parts();
  }

  /// Each lane has the first `count` of every `stride` elements.
  Parts interleaved(Value* first, unsigned stride, Parts stored, unsigned count) {
    Value* value = nullptr;
    if (!isLoad()) {
      stored.resize(stride, PoisonValue::get(builder_.wide(element_)));
      value = interleave(builder_, stored);
    }
    SmallVector<Constant*> used;
    for (unsigned index = 0; index < width_ * stride; ++index) used.push_back(builder_.getInt1(index % stride < count));
    Parts loaded = transfer(first, mask_.lanes, ConstantVector::get(used), value);
    if (!isLoad() || stride == 1) return loaded;
    Parts parts = deinterleave(builder_, loaded[0]);
    parts.truncate(count);
    return parts;
  }

  /// Loads, or stores `value`. `used` says which elements belong to any lane; null means one for each.
  Parts transfer(Value* address, Value* lanes, Constant* used, Value* value) {
    if (used == nullptr) used = Constant::getAllOnesValue(lanes->getType());
    const unsigned length = cast<FixedVectorType>(used->getType())->getNumElements();
    Type* type = FixedVectorType::get(element_, length);
    const auto emit = [&](Value* enabled) -> Parts {
      const bool isPlain = isa<Constant>(enabled) && cast<Constant>(enabled)->isAllOnesValue();
      if (isLoad()) {
        return {isPlain ? plainLoad(type, address)
                        : annotated(builder_.CreateMaskedLoad(type, address, Align(1), enabled,
                                                              Constant::getNullValue(type)))};
      }
      annotated(isPlain ? static_cast<Instruction*>(builder_.CreateAlignedStore(value, address, Align(1)))
                        : builder_.CreateMaskedStore(value, address, Align(1), enabled));
      return {};
    };
    const auto masked = [&] {
      if (length == width_) return emit(lanes);
      return emit(
          builder_.CreateAnd(builder_.CreateShuffleVector(lanes, createReplicatedMask(length / width_, width_)), used));
    };
    if (mask_.isFull()) return emit(used);
    if (length == width_ && builder_.options.hasCheapMasks) return masked();
    return builder_.choose(builder_.all(lanes), [&] { return emit(used); }, masked);
  }

  Parts scattered(bool isRare) {
    if (isLoad() && root_ != nullptr) {
      if (elementBytes_ == 1 && count_ == 1) return gatherBytes();
      if (!isRare && (count_ > 2 || elementBytes_ == 2)) return loadEachLane();
    }
    if (!isLoad() && root_ != nullptr && !isRare && count_ > 2) return storeEachLane();
    if (elementBytes_ < 4) return builder_.replicate(access_, mask_);
    Parts loaded;
    for (int64_t index = 0; index < count_; ++index) {
      Value* addresses = root_ ? builder_.CreatePtrAdd(component(root_, index), builder_.low(pointer_))
                               : component(builder_.vector(pointer_), index);
      if (isLoad()) {
        loaded.push_back(gather(element_, addresses));
      } else {
        annotated(builder_.CreateMaskedScatter(stored_[index], addresses, Align(elementBytes_), mask_.lanes));
      }
    }
    return loaded;
  }

  Value* gather(Type* element, Value* addresses) {
    Type* type = builder_.wide(element);
    return annotated(builder_.CreateMaskedGather(type, addresses, access_.getDataLayout().getABITypeAlign(element),
                                                 mask_.lanes, Constant::getNullValue(type)));
  }

  /// Hardware gathers words. An aligned word is on the same page as any byte in it.
  Parts gatherBytes() {
    Value* skew = builder_.CreateAnd(builder_.CreatePtrToInt(root_, builder_.getInt32Ty()), 3);
    Value* offsets = builder_.CreateAdd(builder_.low(pointer_), builder_.splat(skew));
    Value* words =
        gather(builder_.getInt32Ty(), builder_.CreatePtrAdd(builder_.CreatePtrAdd(root_, builder_.CreateNeg(skew)),
                                                            builder_.CreateAnd(offsets, ~uint32_t{3})));
    Value* shifted = builder_.CreateLShr(words, builder_.CreateShl(builder_.CreateAnd(offsets, 3), 3));
    return {builder_.CreateTrunc(shifted, builder_.wide(element_))};
  }

  /// The start of each lane's value. Idle lanes repeat an active one's.
  SmallVector<Value*> laneAddresses() {
    Value* offsets = builder_.low(pointer_);
    Value* safe = builder_.splat(builder_.CreateExtractElement(offsets, builder_.firstActiveLane(mask_)));
    if (!mask_.isFull()) offsets = builder_.CreateSelect(mask_.lanes, offsets, safe);
    // Loading an offset from the stack is cheaper than extracting it; volatile keeps LLVM from undoing that.
    Type* offset = builder_.getInt32Ty();
    AllocaInst* spill = builder_.laneArray(offset);
    builder_.CreateStore(offsets, spill, /*isVolatile=*/true);
    SmallVector<Value*> addresses;
    for (unsigned lane = 0; lane < width_; ++lane) {
      addresses.push_back(builder_.CreatePtrAdd(
          root_, builder_.CreateLoad(offset, builder_.CreateConstGEP1_64(offset, spill, lane), /*isVolatile=*/true)));
    }
    return addresses;
  }

  /// Loads each lane's whole value and transposes.
  Parts loadEachLane() {
    SmallVector<Value*> values;
    for (Value* address : laneAddresses()) values.push_back(plainLoad(FixedVectorType::get(element_, count_), address));
    return deinterleave(builder_, concatenateVectors(builder_, values));
  }

  /// Transposes, and stores each lane's whole value. Idle lanes store to the stack.
  Parts storeEachLane() {
    Value* whole = interleave(builder_, stored_);
    Value* active = builder_.bitsOf(mask_.lanes);
    Value* nowhere =
        builder_.CreateAddrSpaceCast(builder_.stackRoom(FixedVectorType::get(element_, count_)), root_->getType());
    for (const auto [lane, address] : enumerate(laneAddresses())) {
      Value* isActive = builder_.CreateTrunc(builder_.CreateLShr(active, lane), builder_.getInt1Ty());
      annotated(builder_.CreateAlignedStore(
          builder_.CreateShuffleVector(whole, createSequentialMask(lane * count_, count_, 0)),
          mask_.isFull() ? address : builder_.CreateSelect(isActive, address, nowhere), Align(1)));
    }
    return {};
  }

  WideBuilder& builder_;
  Instruction& access_;
  const Mask& mask_;
  unsigned width_;
  Value* pointer_;
  Shape shape_;
  Value* root_;
  Type* element_;
  int64_t elementBytes_;
  unsigned count_;
  Parts stored_;
};

bool isContiguous(const Instruction& access, int64_t stride) {
  Type* type = getLoadStoreType(&access);
  const auto elementBytes = static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(type->getScalarType()));
  const auto count = static_cast<int64_t>(WideBuilder::scalarsOf(type).size());
  if (elementBytes == 0 || stride % elementBytes != 0) return false;
  const int64_t elements = stride / elementBytes;
  if (elements == 0) return isa<LoadInst>(access);
  return elements == -1 || elements == count || (elements > 0 && elements <= kMaxStride);
}

}  // namespace

bool isScattered(const Instruction& access, Shape address) {
  return address.kind == Shape::Kind::Varying || !isContiguous(access, address.stride);
}

Parts widenAccess(WideBuilder& builder, Instruction& access, const Mask& mask) {
  Type* type = getLoadStoreType(&access);
  const uint64_t bits =
      type->isAggregateType() ? 0 : access.getDataLayout().getTypeSizeInBits(type->getScalarType()).getFixedValue();
  if (access.isAtomic() || bits < 8 || bits > 64 || !isPowerOf2_64(bits)) return builder.replicate(access, mask);
  return AccessWidener(builder, access, mask).widen();
}

}  // namespace cruller::backend::cpu
