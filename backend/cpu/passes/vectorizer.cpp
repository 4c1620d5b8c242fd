#include "backend/cpu/passes/vectorizer.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cmath>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/cost_model.hpp"
#include "backend/cpu/passes/neighbours.hpp"
#include "backend/cpu/passes/private_memory.hpp"
#include "backend/cpu/passes/widener.hpp"
#include "support/text.hpp"

namespace cruller::backend::cpu {

using namespace llvm;
using compiler::collect;

namespace {

constexpr unsigned kMaxBlocks = 5000;
constexpr uint64_t kMaxPrivateBytes = 64 * kKiB;
// Running several vectors at once multiplies the code, and the time to compile it.
constexpr unsigned kMaxInterleavedInstructions = 6000;
// So does unrolling or vectorising a loop.
constexpr size_t kMaxRewrittenLoops = 48;

uint64_t privateBytes(Function& function) {
  Saturating bytes = 0;
  for (const AllocaInst* array : collect<AllocaInst>(function)) {
    bytes = bytes + array->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero()).getFixedValue();
  }
  return bytes.value();
}

/// A lane that spins on a lock would wait forever for a neighbour that cannot move until the loop ends.
bool mayWaitForOthers(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    const bool polls = isa<AtomicCmpXchgInst>(instruction) || (isa<LoadInst>(instruction) && instruction.isAtomic()) ||
                       (update != nullptr && !update->use_empty() && update->getOperation() != AtomicRMWInst::Add);
    return polls && loops.getLoopFor(instruction.getParent()) != nullptr;
  });
}

const char* obstacle(Function& function, const VectorizerOptions& options) {
  if (options.usesSubGroups) return nullptr;
  if (!options.mayOptimize) return "it was built with -cl-opt-disable";
  if (options.shape.maxLanes[0] == 1 && options.shape.maxLanes[1] == 1) return "its work-items have no neighbours";
  if (function.size() > kMaxBlocks) return "it has too many branches";
  if (privateBytes(function) > kMaxPrivateBytes) return "its private arrays are too large";
  if (mayWaitForOthers(function)) return "it polls an atomic in a loop";
  return nullptr;
}

/// A uchar4 is better moved as one integer, and taken apart with shifts, than shuffled byte by byte.
void accessShortVectorsAsIntegers(Function& function) {
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    Type* type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : nullptr;
    if (type == nullptr || !type->isVectorTy() || type->isPtrOrPtrVectorTy() || type->getScalarSizeInBits() >= 32)
      continue;
    const uint64_t bits = type->getPrimitiveSizeInBits();
    if (bits != 16 && bits % 32 != 0) continue;
    IRBuilder<> builder(&access);
    Type* words = bits <= 32 ? static_cast<Type*>(builder.getIntNTy(bits))
                             : FixedVectorType::get(builder.getInt32Ty(), bits / 32);
    if (isa<StoreInst>(access)) {
      access.setOperand(0, builder.CreateBitCast(access.getOperand(0), words));
      continue;
    }
    Instruction* load = access.clone();
    load->mutateType(words);
    load->dropPoisonGeneratingMetadata();
    compiler::replaceAndErase(access, builder.CreateBitCast(builder.Insert(load), type));
  }
}

/// Puts the pointers that come from the argument block in the entry block, where WideBuilder looks for roots.
void hoistRoots(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  const auto isAtHand = [&](const Value* value) {
    return !isa<Instruction>(value) || cast<Instruction>(value)->getParent() == &entry;
  };
  for (BasicBlock& block : drop_begin(function)) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      const bool isRoot = isa<LoadInst>(instruction) && instruction.getType()->isPointerTy();
      const bool isField =
          isa<GetElementPtrInst>(instruction) && cast<GetElementPtrInst>(instruction).hasAllConstantIndices();
      if ((isRoot || isField) && all_of(instruction.operands(), isAtHand) &&
          instruction.getOperand(0)->stripInBoundsConstantOffsets() == function.getArg(kArguments)) {
        instruction.moveBefore(entry.getTerminator()->getIterator());
      }
    }
  }
}

void prepare(Function& function, TargetMachine& machine) {
  for (IntrinsicInst* call : collect<IntrinsicInst>(function)) {
    if (isa<AssumeInst, NoAliasScopeDeclInst>(call)) call->eraseFromParent();
  }
  accessShortVectorsAsIntegers(function);
  compiler::runPasses(function, &machine, "scalarizer,instsimplify,adce");
  hoistRoots(function);
  normalizeControlFlow(function);
}

struct Plan {
  unsigned axis = 0;
  unsigned lanes = 1;
  double cost = INFINITY;
};

Plan choosePlan(Function& function, const VectorizerOptions& options, const RowWalks& walks, double costAlone) {
  if (options.usesSubGroups) return {0, kSubGroupSize, 0};
  const HostTarget& target = options.target;
  const ControlTree tree(function);
  Plan best;
  for (unsigned axis = 0; axis < 2; ++axis) {
    const unsigned maxLanes = options.shape.maxLanes[axis];
    if (maxLanes == 1) continue;
    const Shapes shapes(tree, axis);
    const unsigned native = target.vectorBytes / sizeof(float);
    unsigned lanes = std::min(native, maxLanes);
    // The program's author expects x to run fastest, so y has to be clearly better.
    const double cost = vectorCost(tree, shapes, walks, lanes, target) * (axis == 0 ? 1 : 1.5);
    if (cost >= best.cost) continue;

    // Several vectors at once hide each other's latency and share the uniform work. That is worth some spills.
    const uint64_t roomForValues = uint64_t{target.vectorBytes} * target.vectorRegisters * 7 / 4;
    const uint64_t pressure = std::max<uint64_t>(registerPressure(tree, shapes), sizeof(float));
    // Transposing several vectors of float4 at once spills them, and walks memory out of order. Wider values still
    // are slow to transpose at all, which matters if the kernel does little else.
    const unsigned streamed = widestStreamedValue(tree, shapes);
    const bool onlyTransposes = streamed >= 32 && cost > 0.4 * costAlone;
    // Gathers do not overlap, and lanes that each walk a row of their own evict one another's lines.
    const bool wantsOneVector = streamed >= 16 || onlyGathers(tree, shapes, walks);
    const unsigned mostLanes = std::min(maxLanes, onlyTransposes ? 4 : wantsOneVector ? native : 4 * native);
    lanes = std::min(lanes, mostLanes);
    // Half a vector whose values fit is quicker than a whole one that spills.
    if (lanes > 8 && pressure * lanes > roomForValues && pressure * lanes <= 2 * roomForValues) lanes /= 2;
    while (lanes < mostLanes && pressure * lanes * 2 <= roomForValues &&
           function.getInstructionCount() * (2 * lanes / native) <= kMaxInterleavedInstructions &&
           privateBytes(function) * lanes * 2 <= 16 * kKiB) {
      lanes *= 2;
    }
    best = {axis, lanes, cost};
  }
  return best;
}

/// A copy of a function's body, which can be put back.
class Snapshot {
 public:
  explicit Snapshot(Function& function) : function_(function) {
    ValueToValueMapTy copies;
    copy_ = CloneFunction(&function, copies);
  }
  ~Snapshot() { copy_->eraseFromParent(); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  void restore() {
    function_.deleteBody();
    function_.splice(function_.end(), copy_);
    for (const auto [from, to] : zip(copy_->args(), function_.args())) from.replaceAllUsesWith(&to);
  }

 private:
  Function& function_;
  Function* copy_;
};

/// Not with sub-groups, whose lanes have to stay in the same iteration of the same loop.
bool mayRewriteLoops(const Function& function, const VectorizerOptions& options) {
  const size_t loops = compiler::countLoops(function);
  return options.mayOptimize && !options.usesSubGroups && loops != 0 && loops <= kMaxRewrittenLoops;
}

RowWalks rowWalksOf(Function& function, const VectorizerOptions& options) {
  return options.narrowOffsets && mayRewriteLoops(function, options) ? findRowWalks(function, options.machine)
                                                                     : RowWalks();
}

void mergeScatteredAccesses(Function& function, TargetMachine& machine, const RowWalks& walks, unsigned axis) {
  if (!walks.accesses.empty() && unrollRowWalks(function, machine, walks, Shapes(ControlTree(function), axis))) {
    compiler::runPasses(function, &machine, "instsimplify,simplifycfg");
    prepare(function, machine);
  }
  if (mergeNeighbours(function, machine, Shapes(ControlTree(function), axis))) prepare(function, machine);
}

Vectorization leaveScalar(Function& function, const VectorizerOptions& options, const char* reason) {
  if (mayRewriteLoops(function, options)) compiler::runPasses(function, &options.machine, "loop-vectorize");
  return {1, 0, placePrivateMemory(function, 1), format("not vectorised: {}", reason)};
}

}  // namespace

Vectorization vectorize(Function& function, const VectorizerOptions& options) {
  if (const char* reason = obstacle(function, options)) return leaveScalar(function, options, reason);
  // A recurrence along a row then passes through a register.
  if (mayRewriteLoops(function, options))
    compiler::runPasses(function, &options.machine, "loop-load-elim,instsimplify,adce");
  const double costAlone = scalarCost(function, rowWalksOf(function, options), options.target);
  Snapshot original(function);
  prepare(function, options.machine);
  const RowWalks walks = rowWalksOf(function, options);
  const Plan plan = choosePlan(function, options, walks, costAlone);
  if (plan.cost > 1.2 * costAlone) {
    original.restore();
    return leaveScalar(function, options, "its own vector types or scattered accesses make it faster as it is");
  }
  if (options.narrowOffsets && options.mayOptimize) mergeScatteredAccesses(function, options.machine, walks, plan.axis);

  const uint64_t frameBytes = placePrivateMemory(function, plan.lanes);
  if (frameBytes != 0) normalizeControlFlow(function);
  const ControlTree tree(function);
  const Shapes shapes(tree, plan.axis);
  const bool narrowOffsets = options.narrowOffsets && frameBytes < kGiB;
  widen(function, tree, shapes, {plan.lanes, narrowOffsets, options.target.hasCheapMasks, options.target.convertsLongs},
        options.shape.isMultiple[plan.axis] ? std::nullopt : std::optional(plan.axis));
  // Every form of each value was emitted; most are unused.
  compiler::runPasses(function, &options.machine, "early-cse,adce");
  return {plan.lanes, plan.axis, frameBytes,
          format("vectorised {} wide along {}", plan.lanes, plan.axis == 0 ? 'x' : 'y')};
}

}  // namespace cruller::backend::cpu
