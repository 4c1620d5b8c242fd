#pragma once
// Keeps clear of the passes of LLVM 22's NVPTX back end that misjudge an address whose index has been extended.

#include <llvm/IR/Function.h>

namespace llvm {
class TargetMachine;
}

namespace cruller::backend::nvidia {

/// As compiler::emitCode, for the module of `entry`.
std::string emitSoundPtx(llvm::Function& entry, llvm::TargetMachine& machine);

}  // namespace cruller::backend::nvidia
