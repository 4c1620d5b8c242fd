#include "backend/cpu/passes/row_walks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/loop_analyses.hpp"
#include "backend/cpu/passes/wide_memory.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

constexpr unsigned kFewestSteps = 4;
constexpr unsigned kMostSteps = 16;
constexpr unsigned kBundleBytes = 32;
// All of a loop's bundles, for each lane. More would not stay in registers.
constexpr unsigned kMaxBundledBytes = 64;
constexpr unsigned kMaxUnrolledInstructions = 640;
constexpr StringLiteral kWalkTag = "cruller.walk";

unsigned bytesOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

bool isPlainAccess(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

bool canUnroll(const Loop& loop, ScalarEvolution& evolution) {
  const BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || body.size() * kFewestSteps > kMaxUnrolledInstructions) return false;
  const bool isSimple = all_of(body, [](const Instruction& instruction) {
    return isPlainAccess(instruction) || !(instruction.mayHaveSideEffects() || instruction.mayReadFromMemory());
  });
  const unsigned mostTrips = isSimple ? evolution.getSmallConstantMaxTripCount(&loop) : 0;
  return isSimple && evolution.hasLoopInvariantBackedgeTakenCount(&loop) && (mostTrips == 0 || mostTrips > kMostSteps);
}

bool movesByOneElement(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const Type* type = getLoadStoreType(&access);
  const uint64_t bits = type->isIntegerTy() || type->isFloatingPointTy() ? type->getPrimitiveSizeInBits() : 0;
  if (bits < 8 || bits > 64 || !isPowerOf2_64(bits) || getLoadStoreAddressSpace(&access) == compiler::space::kGeneric)
    return false;
  SmallVector<const SCEVPredicate*> assumed;
  const SCEVAddRecExpr* address = evolution.convertSCEVToAddRecWithPredicates(
      evolution.getSCEV(getLoadStorePointerOperand(&access)), &loop, assumed);
  if (address == nullptr || address->getLoop() != &loop) return false;
  // An index of 32 bits that wrapped would jump by 4 GiB, and so out of any object.
  const bool cannotWrap = all_of(assumed, [](const SCEVPredicate* predicate) {
    const auto* wrap = dyn_cast<SCEVWrapPredicate>(predicate);
    return wrap != nullptr && wrap->getExpr()->getType()->getScalarSizeInBits() >= 32;
  });
  const auto* step = dyn_cast<SCEVConstant>(address->getStepRecurrence(evolution));
  return cannotWrap && step != nullptr && step->getAPInt() == bits / 8;
}

/// Bundling makes a walk's loads early and its stores late.
bool mayPass(const Instruction& walk, const Instruction& other) {
  if (&walk == &other || !isa<LoadInst, StoreInst>(other) || (isa<LoadInst>(walk) && isa<LoadInst>(other))) return true;
  const Value* pointer = getLoadStorePointerOperand(&other);
  if (pointer == getLoadStorePointerOperand(&walk) && bytesOf(walk) == bytesOf(other)) {
    const auto [first, second] = walk.comesBefore(&other) ? std::pair(&walk, &other) : std::pair(&other, &walk);
    return isa<LoadInst>(first) && isa<StoreInst>(second);
  }
  return isa<AllocaInst>(getUnderlyingObject(pointer)) ||
         !ScopedNoAliasAAResult::mayAliasInScopes(walk.getMetadata(LLVMContext::MD_alias_scope),
                                                  other.getMetadata(LLVMContext::MD_noalias));
}

unsigned stepsFor(const BasicBlock& body, ArrayRef<Instruction*> walks) {
  unsigned steps = kFewestSteps;
  unsigned bytesPerStep = 0;
  for (const Instruction* walk : walks) {
    steps = std::max(steps, std::min(kMostSteps, kBundleBytes / bytesOf(*walk)));
    bytesPerStep += bytesOf(*walk);
  }
  while (steps > kFewestSteps &&
         (steps * bytesPerStep > kMaxBundledBytes || steps * body.size() > kMaxUnrolledInstructions))
    steps /= 2;
  return steps;
}

/// Takes one walk's accesses in successive iterations.
void bundle(ArrayRef<Instruction*> steps) {
  Instruction& first = *steps.front();
  Value* start = getLoadStorePointerOperand(&first);
  auto* type = FixedVectorType::get(getLoadStoreType(&first), steps.size());
  IRBuilder<> builder(isa<LoadInst>(first) ? &first : steps.back());
  Instruction* whole = nullptr;
  if (isa<LoadInst>(first)) {
    whole = builder.CreateAlignedLoad(type, start, getLoadStoreAlignment(&first));
    for (const auto [index, step] : enumerate(steps))
      step->replaceAllUsesWith(builder.CreateExtractElement(whole, index));
  } else {
    Value* values = PoisonValue::get(type);
    for (const auto [index, step] : enumerate(steps))
      values = builder.CreateInsertElement(values, step->getOperand(0), index);
    whole = builder.CreateAlignedStore(values, start, getLoadStoreAlignment(&first));
  }
  whole->copyMetadata(first, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_invariant_load});
  for (Instruction* step : steps) step->eraseFromParent();
}

}  // namespace

bool RowWalks::isWorthBundling(const Instruction& access, const Shapes& shapes) const {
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
      isMap &= isWalk;
    }
    if (isMap) walks.maps.insert(&body);
  }
  return walks;
}

bool bundleRowWalks(Function& function, TargetMachine& machine, const RowWalks& walks, const Shapes& shapes) {
  MapVector<BasicBlock*, SmallVector<Instruction*>> byLoop;
  for (Instruction& access : instructions(function)) {
    if (walks.isWorthBundling(access, shapes)) byLoop[access.getParent()].push_back(&access);
  }
  if (byLoop.empty()) return false;
  compiler::LoopAnalyses analyses(function, machine);
  for (const auto& [body, accesses] : byLoop) {
    // Copies keep the tag.
    for (Instruction* access : accesses) access->setMetadata(kWalkTag, MDNode::getDistinct(function.getContext(), {}));
    const unsigned steps = stepsFor(*body, accesses);
    if (!analyses.unroll(*analyses.loops.getLoopFor(body), steps, true)) continue;
    MapVector<const MDNode*, SmallVector<Instruction*>> copies;
    for (Instruction& access : *body) {
      if (const MDNode* tag = access.getMetadata(kWalkTag)) copies[tag].push_back(&access);
    }
    for (const auto& [tag, walk] : copies) {
      if (walk.size() == steps) bundle(walk);
    }
  }
  return true;
}

}  // namespace cruller::backend::cpu
