#include "backend/printf_format.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-identifier-naming)
  cruller::backend::printfConversions({data, size});
  cruller::backend::formatPrintfRecords({data, size});
  return 0;
}
