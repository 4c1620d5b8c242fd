#include "backend/cpu/passes/row_walks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/neighbours.hpp"
#include "backend/cpu/passes/wide_memory.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

constexpr unsigned kFewestSteps = 4;
// For each lane, over all of a loop's walks. More would not stay in registers.
constexpr unsigned kMaxBytesInFlight = 64;
constexpr unsigned kMaxUnrolledInstructions = 640;

bool canUnroll(const Loop& loop, ScalarEvolution& evolution) {
  const BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || body.size() * kFewestSteps > kMaxUnrolledInstructions) return false;
  const bool isSimple = all_of(body, [](const Instruction& instruction) {
    return isPlainAccess(instruction) || !(instruction.mayHaveSideEffects() || instruction.mayReadFromMemory());
  });
  if (!isSimple || !evolution.hasLoopInvariantBackedgeTakenCount(&loop)) return false;
  const unsigned mostTrips = evolution.getSmallConstantMaxTripCount(&loop);
  return mostTrips == 0 || mostTrips > kMaxMergedAccesses;
}

bool movesByOneElement(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  if (!isMergeable(access)) return false;
  const NarrowAddress address = narrowAddressOf(access, evolution);
  const auto* offset = dyn_cast<SCEVAddRecExpr>(address.offset);
  if (offset == nullptr || offset->getLoop() != &loop || !evolution.isLoopInvariant(address.base, &loop)) return false;
  const auto* step = dyn_cast<SCEVConstant>(offset->getStepRecurrence(evolution));
  return step != nullptr && step->getAPInt().abs() == accessedBytes(access);
}

/// Merging makes a walk's loads early and its stores late.
bool mayPass(const Instruction& walk, const Instruction& other) {
  if (&walk == &other || !isa<LoadInst, StoreInst>(other) || (isa<LoadInst>(walk) && isa<LoadInst>(other))) return true;
  const Value* pointer = getLoadStorePointerOperand(&other);
  if (pointer == getLoadStorePointerOperand(&walk) && accessedBytes(walk) == accessedBytes(other)) {
    const auto [first, second] = walk.comesBefore(&other) ? std::pair(&walk, &other) : std::pair(&other, &walk);
    return isa<LoadInst>(first) && isa<StoreInst>(second);
  }
  return areInDifferentObjects(walk, other);
}

unsigned stepsFor(const BasicBlock& body, ArrayRef<Instruction*> walks) {
  unsigned steps = kFewestSteps;
  unsigned bytesPerStep = 0;
  for (const Instruction* walk : walks) {
    steps = std::max(steps, std::min(kMaxMergedAccesses, kMaxMergedBytes / accessedBytes(*walk)));
    bytesPerStep += accessedBytes(*walk);
  }
  while (steps > kFewestSteps &&
         (steps * bytesPerStep > kMaxBytesInFlight || steps * body.size() > kMaxUnrolledInstructions))
    steps /= 2;
  return steps;
}

}  // namespace

bool RowWalks::isWorthMerging(const Instruction& access, const Shapes& shapes) const {
  return accesses.contains(&access) && isScattered(access, shapes.of(getLoadStorePointerOperand(&access)));
}

RowWalks findRowWalks(Function& function, TargetMachine& machine) {
  RowWalks walks;
  compiler::LoopAnalyses analyses(function, machine);
  ScalarEvolution& evolution = analyses.evolution;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!canUnroll(*loop, evolution)) continue;
    BasicBlock& body = *loop->getHeader();
    bool isMap = all_of(body.phis(), [&](PHINode& phi) {
      return evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    });
    for (Instruction& access : make_filter_range(body, isPlainAccess)) {
      const bool isWalk = movesByOneElement(access, *loop, evolution) &&
                          all_of(body, [&](const Instruction& other) { return mayPass(access, other); });
      if (isWalk) walks.accesses.insert(&access);
      isMap &= isWalk && !getLoadStoreType(&access)->isVectorTy();
    }
    if (isMap) walks.maps.insert(&body);
  }
  return walks;
}

bool unrollRowWalks(Function& function, TargetMachine& machine, const RowWalks& walks, const Shapes& shapes) {
  MapVector<BasicBlock*, SmallVector<Instruction*>> byLoop;
  for (Instruction& access : instructions(function)) {
    if (walks.isWorthMerging(access, shapes)) byLoop[access.getParent()].push_back(&access);
  }
  if (byLoop.empty()) return false;
  compiler::LoopAnalyses analyses(function, machine);
  for (const auto& [body, accesses] : byLoop)
    analyses.unroll(*analyses.loops.getLoopFor(body), stepsFor(*body, accesses), true);
  return true;
}

}  // namespace cruller::backend::cpu
