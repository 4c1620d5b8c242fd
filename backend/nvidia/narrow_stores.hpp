#pragma once

#include <string>
#include <string_view>

namespace cruller::backend::nvidia {

/// LLVM stores the low bits of a value straight from its wider, untyped register. Where float arithmetic wrote that
/// register, NVIDIA's assembler converts the number instead. This passes every such operand through an integer
/// register, which costs no instruction.
std::string typeNarrowStores(std::string_view ptx);

}  // namespace cruller::backend::nvidia
