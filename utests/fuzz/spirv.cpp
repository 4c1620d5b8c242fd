#include "backend/compiler/build.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-identifier-naming)
  cruller::compiler::translateSpirv({data, size}, {}, {});
  return 0;
}
