#pragma once

#include <string>
#include <string_view>

namespace cruller::backend::nvidia {

/// Spells out the forms of LLVM's PTX that the assembler of CUDA 13.0 gets wrong. That costs little or nothing.
std::string repairForAssembler(std::string_view ptx);

}  // namespace cruller::backend::nvidia
