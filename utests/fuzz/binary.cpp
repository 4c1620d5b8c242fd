#include "backend/compiler/digest.hpp"
#include "backend/compiler/program_binary.hpp"

using namespace cruller::compiler;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-identifier-naming)
  std::string bytes(data, size);
  readProgramBinary(bytes);
  // With a right checksum the input gets as far as the sections.
  bytes += bytesOf(digestOf({bytes}));
  readProgramBinary(bytes);
  return 0;
}
