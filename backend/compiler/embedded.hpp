#pragma once

#include "support/embedding.hpp"

namespace cruller::compiler::embedded {

CRULLER_EMBEDDED_FILE(openClBaseHeader)
CRULLER_EMBEDDED_FILE(builtinLibrary)
CRULLER_EMBEDDED_FILE(openClInstructionGrammar)

}  // namespace cruller::compiler::embedded
