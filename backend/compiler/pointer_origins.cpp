#include "backend/compiler/pointer_origins.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Operator.h>

#include "backend/check_abi.h"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/primitives.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

using Position = PointerOrigins::Position;
constexpr std::array kParts{&Position::object, &Position::objectBytes, &Position::offset};

bool isNull(const Value& pointer) { return isa<ConstantPointerNull, UndefValue>(pointer); }

}  // namespace

bool PointerOrigins::isUnchecked(const Value& pointer) const {
  // The program's own variables are roots, so any others are the builtins' tables.
  return isa<AllocaInst, GlobalVariable, Argument>(pointer) || unchecked_.contains(&pointer) ||
         calleeName(pointer) == primitive::kLaunch || calleeName(pointer) == primitive::kLocalMemory;
}

PointerOrigins::Knowledge PointerOrigins::classify(Value& pointer, uint64_t& object) const {
  Knowledge knowledge = Knowledge::Unchecked;
  object = abi::kNullObject;
  SmallSetVector<Value*, 8> sources;
  sources.insert(&pointer);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t next = 0; next < sources.size(); ++next) {
    Value* source = sources[next];
    if (const auto root = roots_.find(source); root != roots_.end()) {
      knowledge = Knowledge::Tracked;
      object = cast<ConstantInt>(root->second.object)->getZExtValue();
    } else if (isa<ConstantPointerNull>(source)) {
      knowledge = Knowledge::Tracked;
    } else if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(source)) {
      sources.insert(cast<User>(source)->getOperand(0));
    } else if (auto* select = dyn_cast<SelectInst>(source)) {
      sources.insert_range(std::array{select->getTrueValue(), select->getFalseValue()});
    } else if (auto* phi = dyn_cast<PHINode>(source)) {
      for (Value* incoming : phi->incoming_values()) sources.insert(incoming);
    } else if (!isNull(*source) && !isUnchecked(*source)) {
      object = abi::kUnknownObject;
      return Knowledge::Unknown;
    }
  }
  return knowledge;
}

Position PointerOrigins::positionOf(Value& pointer) {
  if (const auto root = roots_.find(&pointer); root != roots_.end()) return root->second;
  if (const auto known = positions_.find(&pointer); known != positions_.end()) return known->second;
  const Position position = derive(pointer);
  // Through a loop, the way to a pointer's origin may have led past the pointer itself.
  return positions_.try_emplace(&pointer, position).first->second;
}

Position PointerOrigins::derive(Value& pointer) {
  IRBuilder<> builder(pointer.getContext());
  if (isNull(pointer)) return {builder.getInt64(abi::kNullObject), builder.getInt64(0), builder.getInt64(0)};
  // In the middle of an object so large that nothing leaves it.
  if (isUnchecked(pointer))
    return {builder.getInt64(abi::kUnknownObject), builder.getInt64(1ULL << 63), builder.getInt64(1ULL << 62)};
  if (auto* instruction = dyn_cast<Instruction>(&pointer)) builder.SetInsertPoint(instruction);

  Position position{};
  if (auto* phi = dyn_cast<PHINode>(&pointer)) {
    for (const auto part : kParts) position.*part = builder.CreatePHI(builder.getInt64Ty(), 2);
    positions_[phi] = position;
    for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks())) {
      const Position incoming = positionOf(*value);
      for (const auto part : kParts) cast<PHINode>(position.*part)->addIncoming(incoming.*part, from);
    }
  } else if (auto* select = dyn_cast<SelectInst>(&pointer)) {
    const Position yes = positionOf(*select->getTrueValue());
    const Position no = positionOf(*select->getFalseValue());
    for (const auto part : kParts) position.*part = builder.CreateSelect(select->getCondition(), yes.*part, no.*part);
  } else {
    position = positionOf(*cast<User>(pointer).getOperand(0));
    if (auto* step = dyn_cast<GEPOperator>(&pointer)) {
      position.offset = builder.CreateAdd(position.offset, emitGEPOffset(&builder, layout_, step, true));
    }
  }
  return position;
}

std::optional<PointerOrigins::Element> PointerOrigins::asElement(Value& pointer) const {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* source = &pointer;
  while (!roots_.contains(source)) {
    const auto* step = dyn_cast<GEPOperator>(source);
    if (step != nullptr ? !step->collectOffset(layout_, 64, terms, constant) : !isa<AddrSpaceCastOperator>(source))
      return std::nullopt;
    source = cast<User>(source)->getOperand(0);
  }
  const auto* start = dyn_cast<Constant>(roots_.lookup(source).offset);
  if (start == nullptr || !start->isNullValue() || terms.size() != 1) return std::nullopt;
  const auto& [index, scale] = terms.front();
  if (!scale.isStrictlyPositive() || constant.uge(scale)) return std::nullopt;
  return Element{index, scale.getZExtValue(), constant.getZExtValue()};
}

}  // namespace cruller::compiler
