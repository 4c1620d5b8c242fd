#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace cruller::compiler {

/// What LLVM needs to count a function's loops and to unroll them, outside a pass manager.
class LoopAnalyses {
  llvm::TargetLibraryInfoImpl libraryNames_;
  llvm::TargetLibraryInfo library_;
  llvm::TargetTransformInfo target_;
  llvm::AssumptionCache assumptions_;

 public:
  LoopAnalyses(llvm::Function& function, llvm::TargetMachine& machine)
      : libraryNames_(machine.getTargetTriple()),
        library_(libraryNames_),
        target_(machine.getTargetTransformInfo(function)),
        assumptions_(function),
        dominators(function),
        loops(dominators),
        evolution(function, library_, assumptions_, dominators, loops) {}

  /// The loop must be in simplified and LCSSA form. With `addsRemainder`, a second loop takes the last iterations.
  void unroll(llvm::Loop& loop, unsigned count, bool addsRemainder) {
    llvm::OptimizationRemarkEmitter remarks(loop.getHeader()->getParent());
    llvm::UnrollLoopOptions options{};
    options.Count = count;
    options.Runtime = options.AllowExpensiveTripCount = addsRemainder;
    UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions_, &target_, &remarks, true);
  }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

}  // namespace cruller::compiler
