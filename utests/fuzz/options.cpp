#include "backend/compiler/options.hpp"

using namespace cruller::compiler;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-identifier-naming)
  try {
    parseOptions({data, size}, static_cast<Step>(size % 3));
  } catch (const InvalidOptions&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}
