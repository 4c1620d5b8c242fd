#include "backend/cpu/passes/widener.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/primitives.hpp"
#include "backend/cpu/passes/wide_instructions.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

// Up to this many harmless instructions run without a test for an empty mask.
constexpr unsigned kMaxUnguardedInstructions = 12;

class Widener {
 public:
  Widener(Function& function, const ControlTree& tree, const Shapes& shapes, const WideningOptions& options)
      : tree_(tree), builder_(function, shapes, options) {}

  void run(std::optional<unsigned> tailAxis) {
    Mask mask{builder_.splat(builder_.getTrue()), true};
    if (tailAxis) {
      Value* position = compiler::callPure(builder_, primitive::kLocalId[*tailAxis], builder_.getInt64Ty());
      Value* left = builder_.CreateSub(loadFromTile(builder_, offsetof(Tile, extent), *tailAxis), position);
      Value* count = builder_.CreateTrunc(
          builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, builder_.getInt64(builder_.options.width)),
          builder_.getInt32Ty());
      mask.lanes = builder_.CreateICmpSLT(builder_.steps(builder_.getInt32Ty(), 1), builder_.splat(count));
    }
    emit(tree_.root(), mask);
    builder_.CreateRetVoid();
  }

 private:
  using Edge = std::pair<BasicBlock*, BasicBlock*>;

  void emit(const Sequence& sequence, const Mask& mask) {
    for (const Step& step : sequence.steps) {
      if (step.kind == Step::Kind::Block) {
        emitBlock(*step.block, mask);
      } else if (step.kind == Step::Kind::Loop) {
        emitLoop(step, mask);
      } else if (builder_.shapes.diverges(step)) {
        emitDivergentFork(step, mask);
      } else {
        emitUniformFork(step, mask);
      }
    }
  }

  void emitBlock(BasicBlock& block, const Mask& mask) {
    // Forks and loops see to the phis that they control.
    if (block.getSinglePredecessor() != nullptr && tree_.controllerOf(&block) == nullptr) {
      for (PHINode& phi : block.phis()) define(phi, builder_.like(phi.getIncomingValue(0), phi));
    }
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      define(instruction, widenInstruction(builder_, instruction, mask));
    }
  }

  void define(const Value& original, Wide wide) { builder_[&original] = std::move(wide); }

  /// Adds `incoming`, from the current block, to phis in `block`, which are made on the first call.
  void addIncoming(Wide& phis, Wide incoming, BasicBlock* block) {
    if (phis.slots().empty()) {
      phis = incoming;
      for (Value** slot : phis.slots()) *slot = PHINode::Create((*slot)->getType(), 2, "", block->getFirstNonPHIIt());
    }
    for (const auto [phi, value] : zip(phis.slots(), incoming.slots())) {
      cast<PHINode>(*phi)->addIncoming(*value, builder_.GetInsertBlock());
    }
  }

  /// Feeds the phis of an edge's target, for a real jump from the current block to `copy`.
  void takeEdge(const Edge& edge, BasicBlock* copy) {
    for (PHINode& phi : edge.second->phis()) {
      Wide incoming = builder_.like(phi.getIncomingValueForBlock(edge.first), phi);
      addIncoming(builder_[&phi], std::move(incoming), copy);
    }
  }

  void emitUniformFork(const Step& fork, const Mask& mask) {
    DenseMap<BasicBlock*, BasicBlock*> copies;
    for (const Sequence& part : fork.parts) copies[part.first] = builder_.newBlock();
    copies[fork.next] = builder_.newBlock();
    const auto branchFrom = [&](BasicBlock* block) {
      for (BasicBlock* successor : successors(block)) takeEdge({block, successor}, copies[successor]);
      auto* branch = cast<BranchInst>(block->getTerminator()->clone());
      if (branch->isConditional()) branch->setCondition(builder_.base(branch->getCondition()));
      for (unsigned index = 0; index < branch->getNumSuccessors(); ++index) {
        branch->setSuccessor(index, copies[branch->getSuccessor(index)]);
      }
      builder_.Insert(branch);
    };
    branchFrom(fork.block);
    for (const Sequence& part : fork.parts) {
      builder_.SetInsertPoint(copies[part.first]);
      emit(part, mask);
      branchFrom(part.last);
    }
    builder_.SetInsertPoint(copies[fork.next]);
  }

  /// The lanes of `mask` that take each way out of `block`. An idle lane's condition may be poison.
  void splitMask(BasicBlock* block, Value* mask) {
    const auto* branch = cast<BranchInst>(block->getTerminator());
    if (branch->isUnconditional()) {
      edgeMasks_[{block, branch->getSuccessor(0)}] = mask;
      return;
    }
    Value* taken = builder_.CreateFreeze(builder_.vector(branch->getCondition()));
    edgeMasks_[{block, branch->getSuccessor(0)}] = builder_.CreateAnd(taken, mask);
    edgeMasks_[{block, branch->getSuccessor(1)}] = builder_.CreateAnd(builder_.CreateNot(taken), mask);
  }

  Wide blend(Value* mask, Wide chosen, Wide others) {
    for (const auto [slot, other] : zip(chosen.slots(), others.slots()))
      *slot = builder_.CreateSelect(mask, *slot, *other);
    return chosen;
  }

  void blendPhis(BasicBlock& block) {
    for (PHINode& phi : block.phis()) {
      if (Value* only = onlyDefinedValue(phi)) {
        define(phi, builder_.like(only, phi));
        continue;
      }
      Wide blended;
      for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
        if (isa<UndefValue>(value)) continue;
        Wide incoming = builder_.like(value, phi);
        blended = blended.parts.empty() ? incoming : blend(edgeMasks_[{from, &block}], incoming, blended);
      }
      define(phi, blended);
    }
  }

  [[nodiscard]] bool needsGuard(const Sequence& part) const {
    if (part.steps.size() > 1 || part.first->size() > kMaxUnguardedInstructions) return true;
    return any_of(make_range(part.first->getFirstNonPHIIt(), part.first->getTerminator()->getIterator()),
                  [](const Instruction& instruction) {
                    return instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction);
                  });
  }

  void emitDivergentFork(const Step& fork, const Mask& mask) {
    splitMask(fork.block, mask.lanes);
    for (const Sequence& part : fork.parts) {
      Value* lanes = nullptr;
      for (BasicBlock* from : predecessors(part.first)) {
        Value* arriving = edgeMasks_[{from, part.first}];
        lanes = lanes == nullptr ? arriving : builder_.CreateOr(lanes, arriving);
      }
      blendPhis(*part.first);
      if (needsGuard(part)) {
        emitUnlessIdle(part, lanes);
      } else {
        emit(part, {lanes, false});
      }
      splitMask(part.last, lanes);
    }
    blendPhis(*fork.next);
  }

  void emitUnlessIdle(const Sequence& part, Value* lanes) {
    BasicBlock* skipping = builder_.GetInsertBlock();
    BasicBlock* body = builder_.newBlock();
    BasicBlock* after = builder_.newBlock();
    builder_.CreateCondBr(builder_.any(lanes), body, after);
    builder_.SetInsertPoint(body);
    emit(part, {lanes, false});
    builder_.CreateBr(after);

    const auto isOutside = [&](const User* user) {
      return user == part.last->getTerminator() || !tree_.contains(part, cast<Instruction>(user)->getParent());
    };
    for (BasicBlock* block : tree_.blocks().slice(part.begin, part.end - part.begin)) {
      for (const Instruction& instruction : *block) {
        if (none_of(instruction.users(), isOutside)) continue;
        Wide merged;
        addIncoming(merged, builder_[&instruction], after);
        for (Value** phi : merged.slots())
          cast<PHINode>(*phi)->addIncoming(Constant::getNullValue((*phi)->getType()), skipping);
        define(instruction, merged);
      }
    }
    builder_.SetInsertPoint(after);
  }

  void emitLoop(const Step& loop, const Mask& mask) {
    const Sequence& body = loop.parts[0];
    const bool diverges = builder_.shapes.diverges(loop);
    BasicBlock* header = builder_.newBlock();
    for (BasicBlock* from : predecessors(loop.block)) {
      if (from != body.last) takeEdge({from, loop.block}, header);
    }
    // In a divergent loop, `running` is the lanes still in it, and `results` what each lane will leave with.
    Wide running;
    SmallVector<Wide> results;
    if (diverges) {
      addIncoming(running, {mask.lanes, {}, nullptr}, header);
      for (PHINode& phi : loop.next->phis()) {
        addIncoming(results.emplace_back(), builder_.like(UndefValue::get(phi.getType()), phi), header);
      }
    }
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    emit(body, diverges ? Mask{running.base, false} : mask);

    for (const auto [index, phi] : enumerate(loop.next->phis())) {
      Wide result = builder_.like(phi.getIncomingValue(0), phi);
      if (diverges) {
        result = blend(running.base, result, results[index]);
        addIncoming(results[index], result, header);
      }
      define(phi, result);
    }
    takeEdge({body.last, loop.block}, header);
    Value* repeats = nullptr;
    if (diverges) {
      splitMask(body.last, running.base);
      Value* staying = edgeMasks_[{body.last, loop.block}];
      addIncoming(running, {staying, {}, nullptr}, header);
      repeats = builder_.any(staying);
    } else {
      repeats = builder_.base(loop.conditions[0]);
      if (body.last->getTerminator()->getSuccessor(0) != loop.block) repeats = builder_.CreateNot(repeats);
    }
    BasicBlock* after = builder_.newBlock();
    builder_.CreateCondBr(repeats, header, after);
    builder_.SetInsertPoint(after);
  }

  const ControlTree& tree_;
  WideBuilder builder_;
  DenseMap<Edge, Value*> edgeMasks_;
};

}  // namespace

void widen(Function& function, const ControlTree& tree, const Shapes& shapes, const WideningOptions& options,
           std::optional<unsigned> tailAxis) {
  Widener(function, tree, shapes, options).run(tailAxis);
  EliminateUnreachableBlocks(function);
}

}  // namespace cruller::backend::cpu
