#pragma once
// A program's code as text, with or without a device that could run it. These throw CompileError.

#include "backend/compiler/module.hpp"

namespace cruller::backend {

std::string listIr(const compiler::Module& program);

// These give the code of a typical launch: a large range, buffers that do not overlap, and RGBA images.
std::string listAssembly(const compiler::Module& program, const compiler::KernelInfo& kernel);
std::string listPtx(const compiler::Module& program, const compiler::KernelInfo& kernel, unsigned capability);

}  // namespace cruller::backend
