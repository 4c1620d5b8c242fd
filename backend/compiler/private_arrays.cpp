#include "backend/compiler/private_arrays.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/loop_analyses.hpp"
#include "support/numeric.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

// Half of the registers that a GPU gives a work-item.
constexpr uint64_t kMaxArrayBytes = 512;
constexpr uint64_t kMaxSelectedElements = 16;
// A load or a store costs at least as much as this many selections.
constexpr double kSelectionsPerAccess = 3;
constexpr uint64_t kMaxAddedInstructions = 8000;
constexpr uint64_t kMaxInstructionsForTable = 1200;
constexpr unsigned kMaxTrips = 256;
constexpr unsigned kMaxIndexInstructions = 64;
// A round can give inner loops their counts, and free the arrays that index others.
constexpr unsigned kMaxRounds = 5;

/// A small array whose address goes nowhere but to loads, stores and bulk operations.
struct Array {
  AllocaInst* variable;
  uint64_t bytes;
  SmallVector<Use*> accesses;  ///< Their address operands.

  static std::optional<Array> of(AllocaInst& variable) {
    const std::optional<TypeSize> bytes = variable.getAllocationSize(variable.getDataLayout());
    if (!bytes || *bytes > kMaxArrayBytes) return std::nullopt;
    Array array{&variable, *bytes, {}};
    SmallSetVector<Instruction*, 16> pointers;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); ++next) {
      for (Use& use : pointers[next]->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
          pointers.insert(user);
        } else if (isa<LoadInst, MemIntrinsic>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
          if (user->isVolatile() || user->isAtomic()) return std::nullopt;
          array.accesses.push_back(&use);
        } else if (!isa<LifetimeIntrinsic, ICmpInst>(user)) {
          return std::nullopt;
        }
      }
    }
    return array;
  }

  [[nodiscard]] bool isAtFixedPlace(const Use& address) const {
    return address->stripInBoundsConstantOffsets() == variable;
  }

  /// How many elements an access has to choose among, if it can be made of selections.
  [[nodiscard]] std::optional<uint64_t> choicesOf(const Use& address) const {
    const auto* access = cast<Instruction>(address.getUser());
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreType(access)->isAggregateType()) return std::nullopt;
    const uint64_t size = variable->getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    const bool isWholeElement =
        isPowerOf2_64(size) && size <= bytes && std::min(getLoadStoreAlignment(access), variable->getAlign()) >= size;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    if (!isWholeElement || bytes / size > kMaxSelectedElements || objects.size() != 1) return std::nullopt;
    return bytes / size;
  }
};

SmallVector<Array, 4> smallArraysOf(Function& function) {
  SmallVector<Array, 4> arrays;
  for (AllocaInst* variable : collect<AllocaInst>(function)) {
    if (std::optional<Array> array = Array::of(*variable)) arrays.push_back(std::move(*array));
  }
  return arrays;
}

bool readsTable(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  const auto* table = load ? dyn_cast<GlobalVariable>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
  return table != nullptr && table->isConstant();
}

class Unroller {
 public:
  Unroller(Function& function, TargetMachine& machine) : function_(function), analyses_(function, machine) {}

  /// Returns whether it unrolled anything.
  bool run(uint64_t maxInstructions) {
    for (const Array& array : smallArraysOf(function_)) {
      Loops wanted = chosen_;
      const bool canLeaveMemory = all_of(array.accesses, [&](const Use* address) {
        return addLoopsThatFix(*address, wanted) || array.choicesOf(*address);
      });
      if (canLeaveMemory) choose(std::move(wanted), maxInstructions);
    }
    // A filter's weights become operands.
    for (const Instruction& load : make_filter_range(instructions(function_), readsTable)) {
      if (Loops wanted = chosen_; addLoopsThatFix(load.getOperandUse(0), wanted))
        choose(std::move(wanted), std::min(maxInstructions, instructions_ + kMaxInstructionsForTable));
    }

    // Inner loops go first, so that no chosen loop is copied. That may blur what is known of their neighbours.
    SmallVector<std::pair<Loop*, unsigned>> counts;
    const SmallVector<Loop*, 4> outerFirst = analyses_.loops.getLoopsInPreorder();
    for (Loop* loop : reverse(outerFirst)) {
      if (chosen_.contains(loop) && !waitsForOuter(*loop, chosen_)) counts.emplace_back(loop, tripsOf(*loop));
    }
    for (const auto [loop, count] : counts) {
      if (tripsOf(*loop) != 0 && tripsOf(*loop) <= count) analyses_.unroll(*loop, count, false);
    }
    return !counts.empty();
  }

 private:
  using Loops = SmallPtrSet<const Loop*, 16>;

  void choose(Loops wanted, uint64_t maxInstructions) {
    Saturating grown = instructions_;
    SmallPtrSet<const Loop*, 8> nests;
    for (const Loop* loop : wanted) {
      const Loop* nest = loop->getOutermostLoop();
      if (chosen_.contains(loop) || !nests.insert(nest).second) continue;
      const uint64_t before = sizeOf(*nest, chosen_);
      grown = grown + (std::max(sizeOf(*nest, wanted), before) - before);
    }
    if (grown.value() > maxInstructions) return;
    instructions_ = grown.value();
    chosen_ = std::move(wanted);
  }

  /// The most iterations that it can make; zero if it cannot be unrolled.
  unsigned tripsOf(const Loop& loop) {
    if (!loop.isLoopSimplifyForm() || (hasUnrollTransformation(&loop) & TM_Disable) != 0) return 0;
    const unsigned trips = analyses_.evolution.getSmallConstantMaxTripCount(&loop);
    return trips <= kMaxTrips ? trips : 0;
  }

  /// An inner loop whose count varies is left for the next round, which knows it for each copy.
  bool waitsForOuter(const Loop& loop, const Loops& unrolled) {
    return unrolled.contains(loop.getParentLoop()) && analyses_.evolution.getSmallConstantTripCount(&loop) == 0;
  }

  uint64_t sizeOf(const Loop& loop, const Loops& unrolled) {
    Saturating size = 0;
    for (const BasicBlock* block : loop.blocks())
      size = size + (analyses_.loops.getLoopFor(block) == &loop ? block->size() : 0);
    for (const Loop* inner : loop) size = size + sizeOf(*inner, unrolled);
    if (!unrolled.contains(&loop)) return size.value();
    return (size * divideUp(tripsOf(loop), waitsForOuter(loop, unrolled) ? 2 : 1)).value();
  }

  /// Whether unrolling loops around an access would make its address a constant. If so, adds those.
  bool addLoopsThatFix(const Use& address, Loops& into) {
    SmallVector<const Loop*> needed;
    SmallSetVector<const Value*, 16> terms;
    terms.insert(address);
    for (size_t next = 0; next < terms.size(); ++next) {
      const auto* term = dyn_cast<Instruction>(terms[next]);
      if (isa<Constant, AllocaInst>(terms[next])) continue;
      if (term == nullptr || terms.size() > kMaxIndexInstructions) return false;
      if (isa<PHINode>(term) && term->getNumOperands() > 1) {
        const BasicBlock* block = term->getParent();
        const Loop* loop = analyses_.loops.isLoopHeader(block) ? analyses_.loops.getLoopFor(block) : nullptr;
        if (loop != nullptr && tripsOf(*loop) != 0) {
          const bool isInside = loop->contains(cast<Instruction>(address.getUser()));
          if (!isInside && analyses_.evolution.getSmallConstantTripCount(loop) == 0) return false;
          needed.push_back(loop);
        } else {
          // A fork may fold away, or a loop get a count, once the loops around it are unrolled.
          const BasicBlock* decider =
              loop != nullptr ? loop->getLoopLatch() : analyses_.dominators[block]->getIDom()->getBlock();
          const auto* branch = decider != nullptr ? dyn_cast<BranchInst>(decider->getTerminator()) : nullptr;
          if (branch == nullptr || branch->isUnconditional()) return false;
          terms.insert(branch->getCondition());
        }
      } else if (term->mayReadOrWriteMemory() ? !readsTable(*term)
                                              : isa<CallInst>(term) && !isa<MinMaxIntrinsic>(term)) {
        return false;
      }
      terms.insert_range(term->operand_values());
    }
    into.insert_range(needed);
    return true;
  }

  Function& function_;
  LoopAnalyses analyses_;
  Loops chosen_;
  uint64_t instructions_ = function_.getInstructionCount();  ///< Once those are unrolled.
};

/// Makes each access at a variable place read every element, and select.
class Selector {
 public:
  explicit Selector(const Array& array) : array_(array), builder_(array.variable->getContext()) {
    offsets_[array.variable] = builder_.getInt64(0);
  }

  [[nodiscard]] bool pays(const LoopInfo& loops) const {
    double gain = 0;
    for (const Use* address : array_.accesses) {
      const auto* access = cast<Instruction>(address->getUser());
      const double frequency = std::pow(8.0, loops.getLoopDepth(access->getParent()));
      gain += frequency * kSelectionsPerAccess;
      if (array_.isAtFixedPlace(*address)) continue;
      const std::optional<uint64_t> choices = array_.choicesOf(*address);
      if (!choices) return false;
      const uint64_t words = *choices * divideUp(array_.bytes / *choices, sizeof(uint32_t));
      gain -= frequency * static_cast<double>(isa<StoreInst>(access) ? words + *choices : words);
    }
    return gain >= 0;
  }

  void rewrite() {
    for (Use* address : array_.accesses) {
      if (!array_.isAtFixedPlace(*address)) rewrite(*cast<Instruction>(address->getUser()), *offsetOf(*address->get()));
    }
  }

 private:
  void rewrite(Instruction& access, Value& offset) {
    builder_.SetInsertPoint(&access);
    Type* type = getLoadStoreType(&access);
    const uint64_t size = access.getDataLayout().getTypeStoreSize(type);
    Value* narrow = builder_.CreateFreeze(builder_.CreateTrunc(&offset, builder_.getInt32Ty()));
    SmallVector<Value*> elements;
    for (uint64_t at = 0; at + size <= array_.bytes; at += size) {
      Value* place = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), array_.variable, at);
      elements.push_back(builder_.CreateAlignedLoad(type, place, Align(size)));
      if (auto* store = dyn_cast<StoreInst>(&access)) {
        Value* isChosen = builder_.CreateICmpEQ(narrow, builder_.getInt32(at));
        builder_.CreateAlignedStore(builder_.CreateSelect(isChosen, store->getValueOperand(), elements.back()), place,
                                    Align(size));
      }
    }
    // Each bit of the offset halves the candidates.
    for (size_t step = 1; isa<LoadInst>(access) && step < elements.size(); step *= 2) {
      Value* isSet = builder_.CreateIsNotNull(builder_.CreateAnd(narrow, step * size));
      for (size_t low = 0; low + step < elements.size(); low += 2 * step)
        elements[low] = builder_.CreateSelect(isSet, elements[low + step], elements[low]);
    }
    if (isa<LoadInst>(access)) access.replaceAllUsesWith(elements[0]);
    access.eraseFromParent();
  }

  Value* offsetOf(Value& pointer) {
    if (Value* known = offsets_.lookup(&pointer)) return known;
    auto& source = cast<Instruction>(pointer);
    IRBuilder<> builder(&source);
    Value* offset = nullptr;
    if (auto* phi = dyn_cast<PHINode>(&source)) {
      PHINode* merged = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
      offsets_[phi] = offset = merged;
      for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(offsetOf(*value), from);
    } else if (auto* select = dyn_cast<SelectInst>(&source)) {
      offset = builder.CreateSelect(select->getCondition(), offsetOf(*select->getTrueValue()),
                                    offsetOf(*select->getFalseValue()));
    } else if (isa<AddrSpaceCastInst>(source)) {
      offset = offsetOf(*source.getOperand(0));
    } else {
      offset = builder.CreateAdd(offsetOf(*source.getOperand(0)),
                                 emitGEPOffset(&builder, source.getDataLayout(), &source, true));
    }
    return offsets_[&pointer] = offset;
  }

  const Array& array_;
  IRBuilder<> builder_;
  DenseMap<Value*, WeakTrackingVH> offsets_;
};

bool selectElements(Function& function) {
  const SmallVector<Array, 4> arrays = smallArraysOf(function);
  if (arrays.empty()) return false;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  bool changed = false;
  for (const Array& array : arrays) {
    Selector selector(array);
    if (!selector.pays(loops)) continue;
    selector.rewrite();
    changed = true;
  }
  return changed;
}

}  // namespace

void promotePrivateArrays(Function& function, TargetMachine& machine) {
  const uint64_t maxInstructions = function.getInstructionCount() + kMaxAddedInstructions;
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    if (smallArraysOf(function).empty() && none_of(instructions(function), readsTable)) return;
    runPasses(function, &machine, "unreachableblockelim,loop-simplify,lcssa");
    if (!Unroller(function, machine).run(maxInstructions)) break;
    runPasses(
        function, &machine,
        "instsimplify,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,sroa<modify-cfg>,instsimplify");
  }
  if (selectElements(function)) runPasses(function, &machine, "adce,sroa<modify-cfg>");
}

}  // namespace cruller::compiler
