#include "backend/compiler/digest.hpp"

#include <llvm-c/blake3.h>

namespace cruller::compiler {

Digest digestOf(std::initializer_list<std::string_view> parts) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  for (const std::string_view part : parts) {
    const uint64_t length = part.size();
    llvm_blake3_hasher_update(&hasher, &length, sizeof length);
    llvm_blake3_hasher_update(&hasher, part.data(), part.size());
  }
  Digest digest;
  llvm_blake3_hasher_finalize(&hasher, digest.data(), digest.size());
  return digest;
}

}  // namespace cruller::compiler
