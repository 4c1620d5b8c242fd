#pragma once

#include "support/embedding.hpp"

namespace cruller::compiler::embedded {

CRULLER_EMBEDDED_FILE(openClBaseHeader)
CRULLER_EMBEDDED_FILE(builtinLibrary)

}  // namespace cruller::compiler::embedded
