#include "backend/nvidia/cuda_driver.hpp"

#include <dlfcn.h>

#include "backend/failure.hpp"
#include "support/text.hpp"

namespace cruller::backend::nvidia {
namespace {

// The first with PTX 7.8 and with stream memory operations turned on.
constexpr int kOldestVersion = 11080;

[[noreturn]] void unavailable(const std::string& reason) { throw Failure(Failure::Kind::Unavailable, reason); }

std::string describe(const cuda::Driver& loaded, cuda::Result result) {
  const char* text = nullptr;
  loaded.errorText(result, &text);
  return format("{} (CUDA error {})", text != nullptr ? text : "unknown error", result);
}

cuda::Driver load() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) unavailable(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
  cuda::Driver loaded;
  const auto find = [&]<typename Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (function == nullptr) unavailable(format("libcuda.so.1 has no {}: it is older than CUDA 11.8", symbol));
  };
#define CRULLER_FIND(name, symbol, ...) find(loaded.name, #symbol);
  CRULLER_CUDA_FUNCTIONS(CRULLER_FIND)
#undef CRULLER_FIND
  if (const cuda::Result result = loaded.init(0))
    unavailable("cannot start the CUDA driver: " + describe(loaded, result));
  loaded.driverVersion(&loaded.version);
  if (loaded.version < kOldestVersion) unavailable("the CUDA driver is older than 11.8");
  return loaded;
}

}  // namespace

const cuda::Driver& driver() {
  static const cuda::Driver loaded = load();
  return loaded;
}

void check(cuda::Result result, const char* doing) {
  if (result == cuda::kSuccess) return;
  throw Failure(result == cuda::kOutOfMemory ? Failure::Kind::OutOfDeviceMemory : Failure::Kind::OutOfResources,
                format("the GPU failed while {}: {}", doing, describe(driver(), result)));
}

CurrentContext::CurrentContext(cuda::Context context) {
  driver().currentContext(&previous_);
  // A failure here makes the next call fail too, and that one is checked.
  if (previous_ != context) changed_ = driver().setCurrentContext(context) == cuda::kSuccess;
}

CurrentContext::~CurrentContext() {
  if (changed_) driver().setCurrentContext(previous_);
}

}  // namespace cruller::backend::nvidia
