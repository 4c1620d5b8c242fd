#include "backend/cpu/passes/control_tree.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ControlFlowUtils.h>

#include <map>

#include "backend/compiler/ir_tools.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

Value* conditionOf(BasicBlock* block) {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch != nullptr && branch->isConditional() ? branch->getCondition() : nullptr;
}

/// Gives an endless loop a way out that is never taken.
void addFalseExit(const Loop& loop) {
  BasicBlock* latch = SplitEdge(loop.getLoopLatch(), loop.getHeader());
  BasicBlock* exit = BasicBlock::Create(latch->getContext(), "", latch->getParent());
  ReturnInst::Create(latch->getContext(), exit);
  ReplaceInstWithInst(latch->getTerminator(),
                      BranchInst::Create(loop.getHeader(), exit, ConstantInt::getTrue(latch->getContext())));
}

/// Sends the back edge and every exit through a new latch.
void mergeExits(const Loop& loop) {
  ControlFlowHub hub;
  // The hub tests its targets in the order that it meets them, and the header must come first.
  BasicBlock* latch = SplitEdge(loop.getLoopLatch(), loop.getHeader());
  hub.addBranch(latch, loop.getHeader());
  for (BasicBlock* block : loop.blocks()) {
    const auto exit = [&](unsigned index) {
      const Instruction* branch = block->getTerminator();
      BasicBlock* target = index < branch->getNumSuccessors() ? branch->getSuccessor(index) : nullptr;
      return target == latch || loop.contains(target) ? nullptr : target;
    };
    if (exit(0) != nullptr || exit(1) != nullptr) hub.addBranch(block, exit(0), exit(1));
  }
  SmallVector<BasicBlock*> guards;
  hub.finalize(nullptr, guards, "");
}

/// Mends the innermost loops that need it. Returns whether there were any.
bool mendLoops(ArrayRef<Loop*> loops) {
  bool changed = false;
  for (const Loop* loop : loops) {
    if (mendLoops(loop->getSubLoops())) {
      changed = true;
    } else if (loop->hasNoExitBlocks()) {
      addFalseExit(*loop);
      changed = true;
    } else if (loop->getExitingBlock() != loop->getLoopLatch()) {
      mergeExits(*loop);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

void normalizeControlFlow(Function& function) {
  compiler::runPasses(function, nullptr, "lower-switch,unreachableblockelim,fix-irreducible");
  for (UnreachableInst* end : compiler::collect<UnreachableInst>(function)) {
    ReplaceInstWithInst(end, ReturnInst::Create(function.getContext()));
  }
  for (BranchInst* branch : compiler::collect<BranchInst>(function)) {
    if (branch->isConditional() && branch->getSuccessor(0) == branch->getSuccessor(1)) {
      branch->getSuccessor(0)->removePredecessor(branch->getParent(), true);
      ReplaceInstWithInst(branch, BranchInst::Create(branch->getSuccessor(0)));
    }
  }
  for (bool changed = true; changed;) {
    compiler::runPasses(function, nullptr, "mergereturn,loop-simplify,lcssa");
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    changed = mendLoops(loops.getTopLevelLoops());
  }
}

class ControlTree::Parser {
 public:
  Parser(ControlTree& tree, Function& function) : tree_(tree), dominators_(function), loops_(dominators_) {
    const PostDominatorTree postDominators(function);
    // Inner forks come first, so that an outer one finds their joins in place.
    for (BasicBlock* block : SmallVector<BasicBlock*>(post_order(&function))) {
      if (conditionOf(block) != nullptr && !isLatch(block))
        findJoin(block, postDominators[block]->getIDom()->getBlock());
    }
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) order_.try_emplace(block, order_.size());
  }

  /// Reads from `block` for as long as control has a single way on, but not into `stop`.
  Sequence parse(BasicBlock* block, const BasicBlock* stop, bool isLoopBody = false) {
    Sequence sequence;
    sequence.first = block;
    sequence.begin = tree_.blocks_.size();
    for (bool opensLoop = isLoopBody; block != nullptr; opensLoop = false) {
      if (!opensLoop && loops_.isLoopHeader(block)) {
        block = sequence.steps.emplace_back(parseLoop(block)).next;
        continue;
      }
      sequence.steps.push_back({Step::Kind::Block, block, nullptr, {}, {}});
      sequence.last = block;
      tree_.positions_[block] = tree_.blocks_.size();
      tree_.blocks_.push_back(block);
      if (BasicBlock* join = joins_.lookup(block)) {
        block = sequence.steps.emplace_back(parseFork(block, join)).next;
        continue;
      }
      BasicBlock* next = block->getSingleSuccessor();
      const bool goesOn =
          next != nullptr && next != stop && (next->getSinglePredecessor() != nullptr || loops_.isLoopHeader(next));
      block = goesOn ? next : nullptr;
    }
    sequence.end = tree_.blocks_.size();
    return sequence;
  }

 private:
  bool isLatch(const BasicBlock* block) const {
    const Loop* loop = loops_.getLoopFor(block);
    return loop != nullptr && loop->getLoopLatch() == block;
  }

  /// A branch is a fork if nothing else leads into the blocks between it and the place where its paths meet.
  void findJoin(BasicBlock* head, BasicBlock* meeting) {
    SmallPtrSet<BasicBlock*, 16> seen;
    SmallSetVector<BasicBlock*, 4> arrivals;
    SmallVector<BasicBlock*> pending{head};
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (!dominators_.dominates(head, block)) return;
      if (BasicBlock* join = joins_.lookup(block)) {
        pending.push_back(join);
        continue;
      }
      for (BasicBlock* successor : successors(block)) {
        if (successor == meeting) {
          arrivals.insert(block);
        } else {
          pending.push_back(successor);
        }
      }
    }
    joins_[head] = meeting->hasNPredecessors(arrivals.size())
                       ? meeting
                       : SplitBlockPredecessors(meeting, arrivals.getArrayRef(), "", &dominators_, &loops_);
  }

  Step parseLoop(BasicBlock* header) {
    const Loop& loop = *loops_.getLoopFor(header);
    Step step{Step::Kind::Loop, header, loop.getExitBlock(), {}, {conditionOf(loop.getLoopLatch())}};
    step.parts.push_back(parse(header, nullptr, true));
    return step;
  }

  Step parseFork(BasicBlock* head, BasicBlock* join) {
    Step step{Step::Kind::Fork, head, join, {}, {}};
    std::map<unsigned, BasicBlock*> entries;
    for (BasicBlock* block = head;;) {
      if (Value* condition = conditionOf(block)) step.conditions.push_back(condition);
      for (BasicBlock* successor : successors(block)) {
        if (successor != join) entries[order_.lookup(successor)] = successor;
      }
      if (entries.empty()) return step;
      block = step.parts.emplace_back(parse(entries.extract(entries.begin()).mapped(), join)).last;
    }
  }

  ControlTree& tree_;
  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock*, BasicBlock*> joins_;
  DenseMap<const BasicBlock*, unsigned> order_;
};

ControlTree::ControlTree(Function& function) {
  root_ = Parser(*this, function).parse(&function.getEntryBlock(), nullptr);
  index(root_);
}

void ControlTree::index(const Sequence& sequence) {
  for (const Step& step : sequence.steps) {
    if (step.next != nullptr) controllers_[step.next] = &step;
    for (const Sequence& part : step.parts) {
      if (step.kind == Step::Kind::Fork) {
        controllers_[part.first] = &step;
      } else {
        loops_.push_back(&step);
      }
      index(part);
    }
  }
}

}  // namespace cruller::backend::cpu
