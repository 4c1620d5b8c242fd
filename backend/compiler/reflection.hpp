#pragma once

#include "backend/compiler/module.hpp"

namespace llvm {
class Module;
}

namespace cruller::compiler {

inline constexpr const char* kNeutralTriple = "spir64-unknown-unknown";
/// The module flags that record -cl-kernel-arg-info and -cl-opt-disable.
inline constexpr const char* kDescribedFlag = "cruller.described";
inline constexpr const char* kUnoptimizedFlag = "cruller.unoptimized";
/// The name of Module::initializer, which no kernel in source can have.
inline constexpr const char* kInitializerName = "<program variables>";

/// Describes the IR. `bitcode` is its encoding, if the caller has that already.
std::shared_ptr<const Module> reflect(llvm::Module& ir, std::string bitcode = {});

}  // namespace cruller::compiler
