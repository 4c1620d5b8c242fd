#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace cruller::backend::cpu {

/// Rewrites control flow into the form that ControlTree reads: one return, two-way branches, and loops that leave
/// only from their latch, with their results passing through phis in a block of their own.
void normalizeControlFlow(llvm::Function& function);

struct Step;

/// Steps that every work-item which enters takes in turn. Where the last block goes is its owner's business.
struct Sequence {
  std::vector<Step> steps;
  llvm::BasicBlock* first = nullptr;
  llvm::BasicBlock* last = nullptr;
  /// Its blocks, nested ones included, are ControlTree::blocks() from `begin` up to `end`.
  unsigned begin = 0;
  unsigned end = 0;
};

struct Step {
  enum class Kind : uint8_t {
    Block,  ///< The instructions of `block`, without its phis and terminator.
    Fork,   ///< From the branch that ends `block` through `parts`, in topological order, to `next`.
    Loop,   ///< The only one of `parts`, over and over, and then `next`.
  };
  Kind kind;
  llvm::BasicBlock* block;
  llvm::BasicBlock* next = nullptr;
  std::vector<Sequence> parts;
  /// The branch conditions that this step owns. Lanes stay together if all of them are uniform.
  llvm::SmallVector<llvm::Value*, 2> conditions;
};

/// A normalised function as nested single-entry, single-exit regions. Building it adds blocks, so that no two forks
/// share a join.
class ControlTree {
 public:
  explicit ControlTree(llvm::Function& function);

  [[nodiscard]] const Sequence& root() const { return root_; }
  /// Each comes after all that reach it other than by a back edge, and a loop's blocks are together.
  [[nodiscard]] llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
  [[nodiscard]] bool contains(const Sequence& sequence, const llvm::BasicBlock* block) const {
    const unsigned position = positions_.lookup(block);
    return position >= sequence.begin && position < sequence.end;
  }
  /// The fork or loop whose conditions choose among the incoming values of this block's phis, if any.
  [[nodiscard]] const Step* controllerOf(const llvm::BasicBlock* block) const { return controllers_.lookup(block); }
  [[nodiscard]] llvm::ArrayRef<const Step*> loops() const { return loops_; }

 private:
  class Parser;
  void index(const Sequence& sequence);

  Sequence root_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
  llvm::DenseMap<const llvm::BasicBlock*, const Step*> controllers_;
  std::vector<const Step*> loops_;
};

}  // namespace cruller::backend::cpu
