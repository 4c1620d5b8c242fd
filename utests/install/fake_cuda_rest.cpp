// Every function that the driver looks for, failing as on a GPU that is busy. Those in fake_cuda.cpp replace these.

#include "backend/nvidia/cuda_driver.hpp"

constexpr int kDeviceUnavailable = 46;

#define FAIL(name, symbol, ...) \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int symbol() { return kDeviceUnavailable; }
CRULLER_CUDA_FUNCTIONS(FAIL)  // NOLINT(readability-identifier-naming): these are NVIDIA's names.
