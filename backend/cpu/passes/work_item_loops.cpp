#include "backend/cpu/passes/work_item_loops.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/primitives.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

constexpr unsigned kMaxRecomputedInstructions = 10;
constexpr uint32_t kFinished = UINT32_MAX;

/// The code from the kernel's start, or from just after a barrier, up to the next barriers.
struct Region {
  BasicBlock* start;
  SmallVector<Instruction*> liveValues;  ///< At its start.
  BasicBlock* loops = nullptr;           ///< Where its loop over the tile begins.
};

/// Where a value that outlives a barrier is kept.
struct Carried {
  AllocaInst* variable = nullptr;  ///< Within a region.
  std::optional<uint64_t> slot;    ///< Between regions; none when it is recomputed.
};

class LoopBuilder {
 public:
  LoopBuilder(Function& entry, CodeTraits& traits) : entry_(entry), traits_(traits), builder_(entry.getContext()) {}

  void build() {
    removeUnreachableBlocks(entry_);
    findRegions();
    traits_.hasBarriers = regions_.size() > 1;
    isChain_ = regionsFormChain();
    if (traits_.hasBarriers) carryLiveValues();
    // An odd number of lines keeps frames from competing for the same cache sets.
    if (traits_.frameBytes != 0 && traits_.frameBytes < kGiB * kKiB) {
      traits_.frameBytes = alignTo(traits_.frameBytes, compiler::kBlockAlignment) |
                           (traits_.hasBarriers ? compiler::kBlockAlignment : 0);
    }

    exit_ = newBlock();
    ReturnInst::Create(entry_.getContext(), exit_);
    for (Region& region : regions_) region.loops = newBlock();
    builder_.SetInsertPoint(entry_.getEntryBlock().getTerminator());
    for (unsigned axis = 0; axis < 3; ++axis) {
      extent_[axis] = loadFromTile(builder_, offsetof(Tile, extent), axis);
      origin_[axis] = loadFromTile(builder_, offsetof(Tile, origin), axis);
    }
    frame_ = builder_.CreateAlloca(builder_.getPtrTy());
    vectorsDone_ = builder_.CreateAlloca(builder_.getInt64Ty());
    nextRegion_ = builder_.CreateAlloca(builder_.getInt32Ty());
    for (uint32_t index = 0; index < regions_.size(); ++index) buildRegion(index);
    entry_.getEntryBlock().getTerminator()->setSuccessor(0, regions_[0].loops);
    EliminateUnreachableBlocks(entry_);
  }

 private:
  BasicBlock* newBlock() { return BasicBlock::Create(entry_.getContext(), "", &entry_); }

  /// Leaves only stack variables in the entry block, and starts a block at each barrier.
  void findRegions() {
    BasicBlock* body = &entry_.getEntryBlock();
    BasicBlock* top = BasicBlock::Create(entry_.getContext(), "", &entry_, body);
    Instruction* jump = BranchInst::Create(body, top);
    for (AllocaInst* variable : compiler::collect<AllocaInst>(entry_)) variable->moveBefore(jump->getIterator());
    regions_.push_back({body, {}});
    SmallVector<Instruction*> barriers;
    for (BasicBlock* block : ReversePostOrderTraversal(&entry_)) {
      for (Instruction& instruction : *block) {
        if (compiler::calleeName(instruction) == primitive::kBarrier) barriers.push_back(&instruction);
      }
    }
    for (Instruction* barrier : barriers) {
      BasicBlock* after = barrier->getParent()->splitBasicBlock(barrier);
      barrier->eraseFromParent();
      regionAt_[after] = regions_.size();
      regions_.push_back({after, {}});
    }
  }

  [[nodiscard]] SmallSetVector<BasicBlock*, 16> blocksOf(const Region& region) const {
    SmallSetVector<BasicBlock*, 16> blocks;
    blocks.insert(region.start);
    for (size_t next = 0; next < blocks.size(); ++next) {
      for (BasicBlock* successor : successors(blocks[next])) {
        if (!regionAt_.contains(successor)) blocks.insert(successor);
      }
    }
    return blocks;
  }

  /// The region that starts after this block, kFinished if the kernel ends there, and otherwise zero.
  [[nodiscard]] uint32_t regionAfter(const BasicBlock& block) const {
    return isa<ReturnInst>(block.getTerminator()) ? kFinished : regionAt_.lookup(block.getSingleSuccessor());
  }

  [[nodiscard]] uint32_t nextInChain(uint32_t index) const {
    return index + 1 < regions_.size() ? index + 1 : kFinished;
  }

  [[nodiscard]] bool regionsFormChain() const {
    return all_of(seq<uint32_t>(regions_.size()), [&](uint32_t index) {
      return all_of(blocksOf(regions_[index]), [&](const BasicBlock* block) {
        return regionAfter(*block) == 0 || regionAfter(*block) == nextInChain(index);
      });
    });
  }

  /// Walks back from each use to the definition, and notes the value at the barriers on the way.
  bool noteWhereLive(Instruction& value) {
    SmallVector<BasicBlock*> pending;
    for (const Use& use : value.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      pending.push_back(isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent());
    }
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    bool outlivesBarrier = false;
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (const uint32_t region = regionAt_.lookup(block)) {
        regions_[region].liveValues.push_back(&value);
        outlivesBarrier = true;
      }
      append_range(pending, predecessors(block));
    }
    return outlivesBarrier;
  }

  /// Appends the instructions that give `value`, operands first, if they are few and free of effects.
  static bool findRecipe(Value* value, SmallSetVector<Instruction*, 8>& recipe, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || recipe.contains(instruction)) return true;
    const bool isCheap =
        isa<LoadInst>(instruction)
            ? instruction->hasMetadata(LLVMContext::MD_invariant_load) && !instruction->getType()->isVectorTy()
            : !isa<PHINode, FreezeInst>(instruction) && !instruction->getType()->isFPOrFPVectorTy() &&
                  isSafeToSpeculativelyExecute(instruction);
    if (!isCheap || depth > kMaxRecomputedInstructions ||
        !all_of(instruction->operands(), [&](Value* operand) { return findRecipe(operand, recipe, depth + 1); })) {
      return false;
    }
    recipe.insert(instruction);
    return recipe.size() <= kMaxRecomputedInstructions;
  }

  uint64_t reserveSlot(Type* type) {
    const uint64_t bytes = entry_.getDataLayout().getTypeAllocSize(type);
    const uint64_t start = alignTo(traits_.frameBytes, std::min<uint64_t>(PowerOf2Ceil(bytes), 64));
    traits_.frameBytes = std::max(traits_.frameBytes, start + bytes);
    return start;
  }

  void carryLiveValues() {
    if (!isChain_) stateSlot_ = reserveSlot(builder_.getInt32Ty());
    MapVector<Instruction*, SmallSetVector<Instruction*, 8>> recipes;
    for (Instruction& value : instructions(entry_)) {
      if (isa<AllocaInst>(value) || !noteWhereLive(value)) continue;
      if (SmallSetVector<Instruction*, 8> recipe; findRecipe(&value, recipe)) {
        recipes[&value] = std::move(recipe);
      } else {
        carried_[&value].slot = reserveSlot(value.getType());
      }
    }
    // Recipes are copied before demotion changes the operands in them.
    SmallVector<std::tuple<Instruction*, Instruction*>> recomputed;
    for (const Region& region : regions_) {
      ValueToValueMapTy copies;
      const auto place = region.start->begin();
      for (Instruction* value : region.liveValues) {
        if (!recipes.contains(value)) continue;
        for (Instruction* step : recipes[value]) {
          if (copies.count(step) != 0) continue;
          Instruction* copy = step->clone();
          copy->insertBefore(place);
          RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
          copies[step] = copy;
        }
        carried_.try_emplace(value);
        recomputed.emplace_back(value, cast<Instruction>(copies[value]));
      }
    }
    for (auto& [value, place] : carried_) place.variable = DemoteRegToStack(*value);
    for (const auto& [value, copy] : recomputed) {
      builder_.SetInsertPoint(copy->getNextNode());
      builder_.CreateStore(copy, carried_[value].variable);
    }
  }

  Value* slotAddress(Value* frame, uint64_t slot) {
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), frame, slot);
  }

  void buildRegion(uint32_t index) {
    builder_.SetInsertPoint(regions_[index].loops);
    builder_.CreateStore(entry_.getArg(kScratch), frame_);
    builder_.CreateStore(builder_.getInt64(0), vectorsDone_);
    builder_.CreateStore(builder_.getInt32(isChain_ ? nextInChain(index) : kFinished), nextRegion_);
    std::array<PHINode*, 3> position{};
    for (unsigned axis = 3; axis-- > 0;) {
      BasicBlock* before = builder_.GetInsertBlock();
      BasicBlock* header = newBlock();
      builder_.CreateBr(header);
      builder_.SetInsertPoint(header);
      position[axis] = builder_.CreatePHI(builder_.getInt64Ty(), 2);
      position[axis]->addIncoming(builder_.getInt64(0), before);
    }
    Value* frame = builder_.CreateLoad(builder_.getPtrTy(), frame_);
    Value* earlier = builder_.CreateLoad(builder_.getInt64Ty(), vectorsDone_);
    builder_.CreateStore(builder_.CreateNUWAdd(earlier, builder_.getInt64(1)), vectorsDone_);
    StringMap<Value*> primitives{{primitive::kFrame, frame}, {primitive::kSubGroup, earlier}};
    for (unsigned axis = 0; axis < 3; ++axis) {
      primitives[primitive::kLocalId[axis]] = position[axis];
      primitives[primitive::kGlobalId[axis]] = builder_.CreateNUWAdd(origin_[axis], position[axis]);
    }

    // A vector that has ended, or waits at another barrier, sits this region out.
    BasicBlock* latch = newBlock();
    PHINode* state = PHINode::Create(builder_.getInt32Ty(), 2, "", latch);
    if (index > 0 && !isChain_) {
      Value* waitingFor = builder_.CreateLoad(builder_.getInt32Ty(), slotAddress(frame, stateSlot_));
      BasicBlock* resume = newBlock();
      state->addIncoming(waitingFor, builder_.GetInsertBlock());
      builder_.CreateCondBr(builder_.CreateICmpEQ(waitingFor, builder_.getInt32(index)), resume, latch);
      builder_.SetInsertPoint(resume);
    }
    const SmallVector<uint32_t> successors = copyBody(regions_[index], frame, primitives, *state);

    builder_.SetInsertPoint(latch);
    if (!isChain_) {
      builder_.CreateStore(state, slotAddress(frame, stateSlot_));
      Value* earliest = builder_.CreateLoad(builder_.getInt32Ty(), nextRegion_);
      builder_.CreateStore(builder_.CreateBinaryIntrinsic(Intrinsic::umin, earliest, state), nextRegion_);
    }
    if (traits_.hasBarriers) builder_.CreateStore(slotAddress(frame, traits_.frameBytes), frame_);
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* next = builder_.CreateAdd(position[axis], builder_.getInt64(axis == traits_.axis ? traits_.lanes : 1), "",
                                       true, true);
      position[axis]->addIncoming(next, builder_.GetInsertBlock());
      BasicBlock* after = newBlock();
      builder_.CreateCondBr(builder_.CreateICmpULT(next, extent_[axis]), position[axis]->getParent(), after);
      builder_.SetInsertPoint(after);
    }
    SwitchInst* choice = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), nextRegion_), dispatcher());
    for (const uint32_t successor : successors)
      choice->addCase(builder_.getInt32(successor), regions_[successor].loops);
  }

  /// Goes on to any region. It is reached at the end, and when vectors have stopped at different barriers.
  BasicBlock* dispatcher() {
    if (dispatcher_ != nullptr) return dispatcher_;
    dispatcher_ = newBlock();
    IRBuilder<> builder(dispatcher_);
    SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), nextRegion_), exit_);
    for (uint32_t index = 1; index < regions_.size(); ++index)
      choice->addCase(builder.getInt32(index), regions_[index].loops);
    return dispatcher_;
  }

  /// Copies the region's blocks in at the builder's place. Each way out adds the next region to `state`, and jumps
  /// to it. Returns those regions.
  SmallVector<uint32_t> copyBody(const Region& region, Value* frame, const StringMap<Value*>& primitives,
                                 PHINode& state) {
    const SmallSetVector<BasicBlock*, 16> blocks = blocksOf(region);
    ValueToValueMapTy copies;
    for (BasicBlock* block : blocks) copies[block] = CloneBasicBlock(block, copies, "", &entry_);

    for (Instruction* value : region.liveValues) {
      const auto [variable, slot] = carried_[value];
      if (slot)
        builder_.CreateStore(builder_.CreateAlignedLoad(value->getType(), slotAddress(frame, *slot), Align(1)),
                             variable);
    }
    builder_.CreateBr(cast<BasicBlock>(copies[region.start]));

    SmallVector<uint32_t> nextRegions;
    SmallVector<Instruction*> primitiveCalls;
    for (BasicBlock* block : blocks) {
      auto* copy = cast<BasicBlock>(copies[block]);
      for (PHINode& phi : copy->phis()) {
        phi.removeIncomingValueIf([&](unsigned edge) { return !blocks.contains(phi.getIncomingBlock(edge)); }, false);
      }
      for (Instruction& instruction : *copy) {
        RemapInstruction(&instruction, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
        if (primitives.contains(compiler::calleeName(instruction))) primitiveCalls.push_back(&instruction);
      }
      const uint32_t nextRegion = regionAfter(*block);
      if (nextRegion == 0) continue;
      copy->getTerminator()->eraseFromParent();
      builder_.SetInsertPoint(copy);
      if (nextRegion != kFinished) {
        save(regions_[nextRegion], blocks, frame);
        nextRegions.push_back(nextRegion);
      }
      state.addIncoming(builder_.getInt32(nextRegion), copy);
      builder_.CreateBr(state.getParent());
    }
    for (Instruction* call : primitiveCalls)
      compiler::replaceAndErase(*call, primitives.lookup(compiler::calleeName(*call)));
    return nextRegions;
  }

  /// Saves what the next region needs and this one may have changed.
  void save(const Region& next, const SmallSetVector<BasicBlock*, 16>& blocks, Value* frame) {
    for (Instruction* value : next.liveValues) {
      const auto [variable, slot] = carried_[value];
      if (!slot || !blocks.contains(value->getParent())) continue;
      builder_.CreateAlignedStore(builder_.CreateLoad(value->getType(), variable), slotAddress(frame, *slot), Align(1));
    }
  }

  Function& entry_;
  CodeTraits& traits_;
  IRBuilder<> builder_;
  std::vector<Region> regions_;
  DenseMap<const BasicBlock*, uint32_t> regionAt_;  ///< All but the first, by their starts.
  MapVector<Instruction*, Carried> carried_;
  bool isChain_ = false;    ///< Every vector runs every region once, in order, so none needs a state.
  uint64_t stateSlot_ = 0;  ///< The region that the vector runs next.
  std::array<Value*, 3> extent_{};
  std::array<Value*, 3> origin_{};
  AllocaInst* frame_ = nullptr;
  AllocaInst* vectorsDone_ = nullptr;
  AllocaInst* nextRegion_ = nullptr;
  BasicBlock* exit_ = nullptr;
  BasicBlock* dispatcher_ = nullptr;
};

}  // namespace

void buildWorkItemLoops(Function& entry, CodeTraits& traits) { LoopBuilder(entry, traits).build(); }

}  // namespace cruller::backend::cpu
