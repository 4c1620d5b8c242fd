#include "backend/cpu/passes/cost_model.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "backend/cpu/passes/wide_memory.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

constexpr double kTrips = 16;
constexpr double kDivergencePenalty = 2;
constexpr double kUnpredictableBranch = 2;
constexpr double kSimple = 0.33;
// A lone work-item mostly waits for its previous result; lanes and vectors overlap theirs.
constexpr double kDependentFloat = 1.5;
constexpr double kPerGatheredLane = 1.3;
constexpr double kPerMergedLane = 0.6;
constexpr double kPerReplicatedLane = 4;
// Less than a vector holds, since the loop may be short.
constexpr double kMapGain = 8;
// Enough to find its address and use its value.
constexpr unsigned kOthersPerGather = 4;
// A longer body than this waits for its own results, which more vectors hide.
constexpr unsigned kOthersPerWalk = 12;

double bytesOf(const Instruction& instruction) {
  Type* type = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  return type->isSized() ? static_cast<double>(instruction.getDataLayout().getTypeStoreSize(type)) : 1;
}

bool isFree(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, ExtractElementInst, InsertElementInst, ExtractValueInst,
             FreezeInst>(instruction);
}

/// How often each block runs. In a divergent loop the lanes that are done wait for the slowest.
SmallVector<double> blockWeights(const ControlTree& tree, const Shapes& shapes, double divergencePenalty) {
  SmallVector<double> weights(tree.blocks().size(), 1);
  for (const Step* loop : tree.loops()) {
    const double trips = kTrips * (shapes.diverges(*loop) ? divergencePenalty : 1);
    for (unsigned block = loop->parts[0].begin; block < loop->parts[0].end; ++block) weights[block] *= trips;
  }
  return weights;
}

/// The blocks of the deepest loops, or all of them if there is no loop.
SetVector<const BasicBlock*> hottestBlocks(const ControlTree& tree, const Shapes& shapes) {
  const SmallVector<double> weights = blockWeights(tree, shapes, 1);
  const double heaviest = *max_element(weights);
  SetVector<const BasicBlock*> hottest;
  for (const auto [block, weight] : zip(tree.blocks(), weights)) {
    if (weight == heaviest) hottest.insert(block);
  }
  return hottest;
}

double accessCost(const Instruction& access, Shape address, unsigned lanes, double registers) {
  const auto count = static_cast<double>(WideBuilder::scalarsOf(getLoadStoreType(&access)).size());
  if (address.isUniform()) return 2 * count;
  if (isScattered(access, address)) {
    return isa<LoadInst>(access) ? lanes * kPerGatheredLane * std::max(1.0, count * (count > 4 ? 0.75 : 0.5))
                                 : lanes * kPerReplicatedLane * count;
  }
  const double elements = std::max(1.0, static_cast<double>(std::abs(address.stride)) * count / bytesOf(access));
  const double shuffles = registers * (elements - 1) * 0.5;
  return (registers * 0.5 * elements / count) + shuffles + (address.kind == Shape::Kind::Likely ? 2 : 0);
}

}  // namespace

double scalarCost(Function& function, const RowWalks& walks, const HostTarget& target) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  double cost = 0;
  for (const BasicBlock& block : function) {
    const double weight = std::pow(kTrips, loops.getLoopDepth(&block)) / (walks.maps.contains(&block) ? kMapGain : 1);
    const Loop* loop = loops.getLoopFor(&block);
    if (succ_size(&block) > 1 && (loop == nullptr || !loop->isLoopLatch(&block))) cost += weight * kUnpredictableBranch;
    for (const Instruction& instruction : block) {
      if (isFree(instruction)) continue;
      const bool isArithmetic =
          instruction.getType()->isFPOrFPVectorTy() && !isa<LoadInst, ShuffleVectorInst>(instruction);
      const double each = instruction.isAtomic() ? kPerReplicatedLane : isArithmetic ? kDependentFloat : 0.5;
      cost += weight * each * std::ceil(bytesOf(instruction) / target.vectorBytes);
    }
  }
  return cost;
}

double vectorCost(const ControlTree& tree, const Shapes& shapes, const RowWalks& walks, unsigned lanes,
                  const HostTarget& target) {
  double cost = 0;
  for (const auto [block, weight] : zip(tree.blocks(), blockWeights(tree, shapes, kDivergencePenalty))) {
    for (const Instruction& instruction : *block) {
      if (isFree(instruction)) continue;
      const double registers = std::ceil(bytesOf(instruction) * lanes / target.vectorBytes);
      if (shapes.of(&instruction).hasBase()) {
        cost += weight * kSimple;
      } else if (instruction.isAtomic() || isa<MemIntrinsic>(instruction)) {
        cost += weight * lanes * kPerReplicatedLane;
      } else if (walks.isWorthMerging(instruction, shapes)) {
        // Loops whose length varies are mostly short, and their last iterations still gather.
        const bool isRagged = !shapes.of(cast<BranchInst>(block->getTerminator())->getCondition()).isUniform();
        cost += weight * lanes * (isRagged ? kPerGatheredLane : kPerMergedLane);
      } else if (isa<LoadInst, StoreInst>(instruction)) {
        cost += weight * accessCost(instruction, shapes.of(getLoadStorePointerOperand(&instruction)), lanes, registers);
      } else {
        cost += weight * registers * 0.5;
      }
    }
  }
  return cost / lanes;
}

unsigned widestStreamedValue(const ControlTree& tree, const Shapes& shapes) {
  int64_t widest = 0;
  for (const BasicBlock* block : hottestBlocks(tree, shapes)) {
    for (const Instruction& access : *block) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      const auto bytes = static_cast<int64_t>(bytesOf(access));
      if (shapes.of(getLoadStorePointerOperand(&access)).stride == bytes) widest = std::max(widest, bytes);
    }
  }
  return widest;
}

bool onlyGathers(const ControlTree& tree, const Shapes& shapes, const RowWalks& walks) {
  const bool lanesStayTogether =
      !tree.loops().empty() && none_of(tree.loops(), [&](const Step* loop) { return shapes.diverges(*loop); });
  unsigned allowed = 0;
  unsigned others = 0;
  for (const BasicBlock* block : hottestBlocks(tree, shapes)) {
    for (const Instruction& instruction : *block) {
      if (isFree(instruction) || shapes.of(&instruction).isUniform()) continue;
      const auto* load = dyn_cast<LoadInst>(&instruction);
      if (walks.isWorthMerging(instruction, shapes)) {
        if (load == nullptr) return true;
        allowed += kOthersPerWalk;
      } else if (load != nullptr && lanesStayTogether && isScattered(*load, shapes.of(load->getPointerOperand()))) {
        allowed += kOthersPerGather;
      } else {
        ++others;
      }
    }
  }
  return allowed > 0 && others <= allowed;
}

unsigned registerPressure(const ControlTree& tree, const Shapes& shapes) {
  DenseMap<const Value*, unsigned> positions;
  SmallVector<unsigned> blockStarts;
  for (const BasicBlock* block : tree.blocks()) {
    blockStarts.push_back(positions.size());
    for (const Instruction& instruction : *block) positions.try_emplace(&instruction, positions.size());
  }
  blockStarts.push_back(positions.size());

  // Values that merely pass through the deepest loops can wait on the stack.
  const SetVector<const BasicBlock*> hottest = hottestBlocks(tree, shapes);
  SmallVector<std::pair<unsigned, unsigned>> hotRanges;
  for (const Step* loop : tree.loops()) {
    const Sequence& body = loop->parts[0];
    if (hottest.contains(tree.blocks()[body.begin]))
      hotRanges.emplace_back(blockStarts[body.begin], blockStarts[body.end]);
  }
  if (hotRanges.empty()) hotRanges.emplace_back(0, positions.size());

  SmallVector<int> changes(positions.size() + 1);
  for (const auto [value, defined] : positions) {
    const auto& instruction = *cast<Instruction>(value);
    if (shapes.of(value).hasBase() || instruction.getType()->isIntOrIntVectorTy(1)) continue;
    // Offsets stand in for most pointers and 64-bit indices.
    const int bytes = instruction.getType()->isPointerTy() || isa<SExtInst, ZExtInst>(instruction)
                          ? 4
                          : static_cast<int>(bytesOf(instruction));
    for (const auto [begin, end] : hotRanges) {
      unsigned lastUse = 0;
      for (const User* user : value->users()) {
        const unsigned used = positions.lookup(user);
        const bool isCarried = used <= defined || (defined < begin && !isa<PHINode>(user));
        if (used >= begin && used < end) lastUse = std::max(lastUse, isCarried ? end : defined < begin ? 0 : used);
      }
      if (lastUse == 0) continue;
      changes[std::clamp(defined, begin, lastUse)] += bytes;
      changes[lastUse] -= bytes;
    }
  }
  int live = 0;
  int most = 0;
  for (const int change : changes) most = std::max(most, live += change);
  return most;
}

}  // namespace cruller::backend::cpu
