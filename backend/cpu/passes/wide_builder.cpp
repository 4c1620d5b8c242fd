#include "backend/cpu/passes/wide_builder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

namespace cruller::backend::cpu {

using namespace llvm;

SmallVector<Value**> Wide::slots() {
  SmallVector<Value**> set;
  if (base != nullptr) set.push_back(&base);
  for (Value*& part : parts) set.push_back(&part);
  if (low != nullptr) set.push_back(&low);
  return set;
}

WideBuilder::WideBuilder(Function& function, const Shapes& valueShapes, const WideningOptions& widening)
    : IRBuilder<>(function.getContext()),
      shapes(valueShapes),
      options(widening),
      function_(function),
      originalEntry_(&function.getEntryBlock()) {
  SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function, originalEntry_));
}

BasicBlock* WideBuilder::newBlock() { return BasicBlock::Create(getContext(), "", &function_); }

SmallVector<Type*> WideBuilder::scalarsOf(Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    return SmallVector<Type*>(vector->getNumElements(), vector->getElementType());
  }
  if (!type->isAggregateType()) return SmallVector<Type*>(type->isVoidTy() ? 0 : 1, type);
  SmallVector<Type*> scalars;
  for (unsigned index = 0; Type* member = ExtractValueInst::getIndexedType(type, index); ++index) {
    append_range(scalars, scalarsOf(member));
  }
  return scalars;
}

void WideBuilder::flatten(Value* value, Parts& scalars) {
  Type* type = value->getType();
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      scalars.push_back(CreateExtractElement(value, index));
  } else if (type->isAggregateType()) {
    for (unsigned index = 0; ExtractValueInst::getIndexedType(type, index) != nullptr; ++index) {
      flatten(CreateExtractValue(value, index), scalars);
    }
  } else if (!type->isVoidTy()) {
    scalars.push_back(value);
  }
}

Value* WideBuilder::assemble(Type* type, function_ref<Value*(Type*)> nextScalar) {
  if (!type->isVectorTy() && !type->isAggregateType()) return nextScalar(type);
  Value* whole = PoisonValue::get(type);
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      whole = CreateInsertElement(whole, nextScalar(vector->getElementType()), index);
    }
    return whole;
  }
  for (unsigned index = 0; Type* member = ExtractValueInst::getIndexedType(type, index); ++index) {
    whole = CreateInsertValue(whole, assemble(member, nextScalar), index);
  }
  return whole;
}

Constant* WideBuilder::steps(Type* integer, int64_t stride) const {
  SmallVector<Constant*> offsets;
  for (uint64_t lane = 0; lane < options.width; ++lane) {
    offsets.push_back(ConstantInt::get(integer, APInt(64, lane * stride).sextOrTrunc(integer->getIntegerBitWidth())));
  }
  return ConstantVector::get(offsets);
}

Value* WideBuilder::base(Value* original) { return isa<Instruction>(original) ? values_[original].base : original; }

Parts WideBuilder::parts(Value* original) {
  const Shape shape = shapes.of(original);
  if (shape.kind != Shape::Kind::Strided) return values_[original].parts;
  Value* first = base(original);
  if (shape.stride != 0) {
    if (first->getType()->isPointerTy()) return {CreatePtrAdd(first, steps(getInt64Ty(), shape.stride))};
    return {CreateAdd(splat(first), steps(first->getType(), shape.stride))};
  }
  Parts scalars;
  flatten(first, scalars);
  for (Value*& scalar : scalars) scalar = splat(scalar);
  return scalars;
}

Value* WideBuilder::low(Value* original) {
  Type* type = wide(getInt32Ty());
  if (isa<UndefValue>(original)) return Constant::getNullValue(type);
  const Shape shape = shapes.of(original);
  const bool isPointer = original->getType()->isPointerTy();
  const auto distance = [&](Value* pointer, Type* integer) {
    Value* start = CreatePtrToInt(root(original), getInt32Ty());
    return CreateSub(CreatePtrToInt(pointer, integer), integer->isVectorTy() ? splat(start) : start);
  };
  if (shape.hasBase() && (isPointer || original->getType()->getIntegerBitWidth() >= 32)) {
    Value* first = isPointer ? distance(base(original), getInt32Ty()) : CreateTrunc(base(original), getInt32Ty());
    return CreateAdd(splat(first), steps(getInt32Ty(), shape.stride));
  }
  if (Value* known = values_.lookup(original).low) return known;
  return isPointer ? distance(vector(original), type) : CreateSExtOrTrunc(vector(original), type);
}

Value* WideBuilder::root(Value* pointer) {
  if (!options.narrowOffsets || !pointer->getType()->isPointerTy()) return nullptr;
  const auto [known, isNew] = roots_.try_emplace(pointer);
  if (!isNew) return known->second;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  erase_if(objects, [](const Value* object) { return isa<UndefValue>(object); });
  if (objects.size() != 1 || !shapes.of(objects[0]).isUniform() || isa<ConstantPointerNull, IntToPtrInst>(objects[0]))
    return nullptr;
  // Only what the entry block defines is at hand everywhere.
  const auto* definition = dyn_cast<Instruction>(objects[0]);
  if (definition != nullptr && definition->getParent() != originalEntry_) return nullptr;
  return known->second = base(const_cast<Value*>(objects[0]));
}

Wide WideBuilder::like(Value* original, PHINode& phi) {
  const Shape shape = shapes.of(&phi);
  Wide form;
  if (shape.hasBase()) form.base = base(original);
  if (shape.kind != Shape::Kind::Strided) form.parts = parts(original);
  if (!shape.hasBase() && root(&phi) != nullptr) {
    // An incoming pointer with no root of its own is undefined.
    form.low = low(root(original) != nullptr ? original : UndefValue::get(original->getType()));
  }
  return form;
}

Value* WideBuilder::firstActiveLane(const Mask& mask) {
  if (mask.firstIsActive) return getInt32(0);
  return CreateZExtOrTrunc(CreateBinaryIntrinsic(Intrinsic::cttz, bitsOf(mask.lanes), getTrue()), getInt32Ty());
}

Parts WideBuilder::choose(Value* condition, function_ref<Parts()> usual, function_ref<Parts()> rare) {
  const std::array starts{newBlock(), newBlock()};
  BasicBlock* merge = newBlock();
  CreateCondBr(condition, starts[0], starts[1], MDBuilder(getContext()).createBranchWeights(15, 1));
  Parts merged;
  for (const auto [start, emit] : zip(starts, std::array{usual, rare})) {
    SetInsertPoint(start);
    for (const auto [index, part] : enumerate(emit())) {
      if (index == merged.size()) merged.push_back(PHINode::Create(part->getType(), 2, "", merge));
      cast<PHINode>(merged[index])->addIncoming(part, GetInsertBlock());
    }
    CreateBr(merge);
  }
  SetInsertPoint(merge);
  return merged;
}

AllocaInst* WideBuilder::stackRoom(Type* type) {
  return new AllocaInst(type, 0, nullptr, Align(64), "", function_.getEntryBlock().begin());
}

/// Integers are stored in whole registers' widths, since vectors of odd ones are packed.
AllocaInst* WideBuilder::laneArray(Type* scalar) {
  if (scalar->isIntegerTy()) scalar = getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(scalar->getIntegerBitWidth())));
  return stackRoom(wide(scalar));
}

Parts WideBuilder::replicate(Instruction& original, const Mask& mask) {
  const auto resize = [&](Value* value, Type* type) {
    return type->isIntOrIntVectorTy() ? CreateZExtOrTrunc(value, type) : value;
  };
  SmallVector<AllocaInst*> inputs;
  for (Value* operand : original.operands()) {
    if (shapes.of(operand).isUniform()) continue;
    for (Value* part : parts(operand)) {
      AllocaInst* array = inputs.emplace_back(laneArray(part->getType()->getScalarType()));
      CreateAlignedStore(resize(part, array->getAllocatedType()), array, array->getAlign());
    }
  }
  Value* allLanes = bitsOf(mask.lanes);
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = newBlock();
  CreateBr(loop);

  SetInsertPoint(loop);
  // A full mask needs no search for the next lane.
  PHINode* progress = CreatePHI(mask.isFull() ? getInt32Ty() : allLanes->getType(), 2);
  progress->addIncoming(mask.isFull() ? getInt32(0) : allLanes, before);
  Value* lane =
      CreateZExt(mask.isFull() ? progress : CreateBinaryIntrinsic(Intrinsic::cttz, progress, getTrue()), getInt64Ty());
  const auto elementOf = [](AllocaInst* array) { return array->getAllocatedType()->getScalarType(); };
  const auto at = [&](AllocaInst* array) { return CreateInBoundsGEP(elementOf(array), array, lane); };
  Instruction* copy = original.clone();
  auto* nextInput = inputs.begin();
  for (Use& operand : copy->operands()) {
    operand = shapes.of(operand).isUniform() ? base(operand) : assemble(operand->getType(), [&](Type* scalar) {
      AllocaInst* array = *nextInput++;
      return resize(CreateLoad(elementOf(array), at(array)), scalar);
    });
  }
  Insert(copy);
  Parts results;
  if (!original.use_empty()) flatten(copy, results);
  SmallVector<AllocaInst*> outputs;
  for (Value* result : results) {
    AllocaInst* array = outputs.emplace_back(laneArray(result->getType()));
    CreateStore(resize(result, elementOf(array)), at(array));
  }
  Value* one = ConstantInt::get(progress->getType(), 1);
  Value* next = mask.isFull() ? CreateAdd(progress, one) : CreateAnd(progress, CreateSub(progress, one));
  progress->addIncoming(next, loop);
  BasicBlock* done = newBlock();
  CreateCondBr(CreateICmpNE(next, ConstantInt::get(next->getType(), mask.isFull() ? options.width : 0)), loop, done);

  SetInsertPoint(done);
  for (auto [result, array] : zip(results, outputs)) {
    result = resize(CreateAlignedLoad(array->getAllocatedType(), array, array->getAlign()), wide(result->getType()));
  }
  return results;
}

}  // namespace cruller::backend::cpu
