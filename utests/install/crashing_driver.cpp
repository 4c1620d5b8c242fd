// An OpenCL driver that takes down any program that loads it.

#include <cstdlib>

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* /*name*/) { std::abort(); }
