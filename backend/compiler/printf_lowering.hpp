#pragma once

#include <llvm/IR/Function.h>

namespace cruller::compiler {

/// Turns each printf call into code that appends a record (see abi.h) for the host to format.
void lowerPrintfCalls(llvm::Function& function);

}  // namespace cruller::compiler
