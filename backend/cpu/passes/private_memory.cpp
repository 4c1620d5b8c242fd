#include "backend/cpu/passes/private_memory.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/primitives.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

constexpr uint64_t kCacheLine = 64;

/// All that is done with an array, if that is only indexing, loading, storing and bulk operations of fixed size.
struct ArrayUses {
  SmallVector<GetElementPtrInst*> indexings;  ///< Each after the one that it builds on.
  SmallVector<Instruction*> accesses;
  SmallSetVector<MemIntrinsic*, 4> bulk;
  uint64_t elementBytes = 8;  ///< Every access is a whole, aligned number of these.

  static std::optional<ArrayUses> of(AllocaInst& array) {
    ArrayUses uses;
    SmallVector<Instruction*> pending{&array};
    while (!pending.empty()) {
      for (Use& use : pending.pop_back_val()->uses()) {
        if (!uses.add(use)) return std::nullopt;
        if (auto* indexing = dyn_cast<GetElementPtrInst>(use.getUser())) pending.push_back(indexing);
      }
    }
    return uses;
  }

 private:
  void limitElement(uint64_t multiple) { elementBytes = MinAlign(elementBytes, multiple); }

  bool add(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (auto* indexing = dyn_cast<GetElementPtrInst>(user)) {
      indexings.push_back(indexing);
      return !indexing->getType()->isVectorTy();
    }
    if (auto* operation = dyn_cast<MemIntrinsic>(user)) {
      const auto* length = dyn_cast<ConstantInt>(operation->getLength());
      if (length == nullptr || length->isZero() || isa<MemMoveInst>(operation)) return false;
      limitElement(length->getZExtValue());
      limitElement(operation->getParamAlign(use.getOperandNo()).valueOrOne().value());
      bulk.insert(operation);
      return true;
    }
    const bool isAddress = isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
    if (!isAddress || user->isAtomic()) return false;
    Type* type = getLoadStoreType(user);
    if (type->isAggregateType() || type->isPtrOrPtrVectorTy() || type->getScalarSizeInBits() % 8 != 0) return false;
    limitElement(type->getScalarSizeInBits() / 8);
    limitElement(getLoadStoreAlignment(user).value());
    accesses.push_back(user);
    return true;
  }
};

void expandIntoLoop(MemIntrinsic& operation, uint64_t elementBytes) {
  Type* element = IntegerType::get(operation.getContext(), elementBytes * 8);
  const uint64_t count = cast<ConstantInt>(operation.getLength())->getZExtValue() / elementBytes;
  const auto [place, index] = SplitBlockAndInsertSimpleForLoop(
      ConstantInt::get(Type::getInt32Ty(operation.getContext()), count), operation.getIterator());
  IRBuilder<> builder(place);
  Value* value = nullptr;
  if (const auto* fill = dyn_cast<MemSetInst>(&operation)) {
    value = builder.CreateMul(builder.CreateZExt(fill->getValue(), element),
                              builder.getInt(APInt::getSplat(elementBytes * 8, APInt(8, 1))));
  } else {
    const auto* copy = cast<MemTransferInst>(&operation);
    value = builder.CreateAlignedLoad(element, builder.CreateInBoundsGEP(element, copy->getRawSource(), index),
                                      commonAlignment(copy->getSourceAlign().valueOrOne(), elementBytes));
  }
  builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(element, operation.getRawDest(), index),
                             commonAlignment(operation.getDestAlign().valueOrOne(), elementBytes));
  operation.eraseFromParent();
}

/// Element k of a lane's copy goes to `firstElement + k * lanes * elementBytes`.
void interleave(AllocaInst& array, const ArrayUses& uses, Value* firstElement, unsigned lanes) {
  const DataLayout& layout = array.getDataLayout();
  IRBuilder<> builder(array.getContext());
  DenseMap<Value*, Value*> offsets{{&array, builder.getInt64(0)}};
  for (GetElementPtrInst* indexing : uses.indexings) {
    builder.SetInsertPoint(indexing);
    Value* offset =
        builder.CreateAdd(offsets[indexing->getPointerOperand()], emitGEPOffset(&builder, layout, indexing));
    offsets[indexing] = offset;
  }
  Type* element = builder.getIntNTy(uses.elementBytes * 8);
  for (Instruction* access : uses.accesses) {
    builder.SetInsertPoint(access);
    Type* type = getLoadStoreType(access);
    const uint64_t count = layout.getTypeStoreSize(type) / uses.elementBytes;
    auto* elements = FixedVectorType::get(element, count);
    Value* start = builder.CreatePtrAdd(
        firstElement, builder.CreateMul(offsets[getLoadStorePointerOperand(access)], builder.getInt64(lanes)));
    auto* store = dyn_cast<StoreInst>(access);
    Value* value = store ? builder.CreateBitCast(store->getValueOperand(), elements) : PoisonValue::get(elements);
    for (uint64_t index = 0; index < count; ++index) {
      Value* address = builder.CreateConstGEP1_64(element, start, index * lanes);
      if (store != nullptr) {
        builder.CreateStore(builder.CreateExtractElement(value, index), address);
      } else {
        value = builder.CreateInsertElement(value, builder.CreateLoad(element, address), index);
      }
    }
    compiler::replaceAndErase(*access, builder.CreateBitCast(value, type));
  }
  for (GetElementPtrInst* indexing : reverse(uses.indexings)) indexing->eraseFromParent();
  array.eraseFromParent();
}

}  // namespace

uint64_t placePrivateMemory(Function& function, unsigned lanes) {
  for (LifetimeIntrinsic* marker : compiler::collect<LifetimeIntrinsic>(function)) marker->eraseFromParent();
  Saturating used = 0;
  for (AllocaInst* array : compiler::collect<AllocaInst>(function)) {
    std::optional<ArrayUses> uses = lanes > 1 ? ArrayUses::of(*array) : std::nullopt;
    if (uses && !uses->bulk.empty()) {
      for (MemIntrinsic* operation : uses->bulk) expandIntoLoop(*operation, uses->elementBytes);
      uses = ArrayUses::of(*array);
    }
    const uint64_t alignment = std::clamp<uint64_t>(array->getAlign().value(), kCacheLine, compiler::kBlockAlignment);
    const uint64_t bytes =
        alignTo(array->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero()), array->getAlign());
    const Saturating start = Saturating(divideUp(used.value(), alignment)) * alignment;
    used = start + Saturating(bytes) * lanes;

    IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
    Value* address = builder.CreateConstGEP1_64(
        builder.getInt8Ty(), compiler::callPure(builder, primitive::kFrame, builder.getPtrTy()), start.value());
    if (lanes > 1) {
      Value* lane =
          builder.CreateZExt(compiler::callPure(builder, primitive::kLane, builder.getInt32Ty()), builder.getInt64Ty());
      address =
          builder.CreatePtrAdd(address, builder.CreateMul(lane, builder.getInt64(uses ? uses->elementBytes : bytes)));
    }
    if (uses) {
      interleave(*array, *uses, address, lanes);
    } else {
      compiler::replaceAndErase(*array, address);
    }
  }
  return used.value();
}

}  // namespace cruller::backend::cpu
