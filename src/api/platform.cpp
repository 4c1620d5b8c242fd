#include "src/api/devices.hpp"
#include "src/api/external_memory.hpp"
#include "src/api/info.hpp"
#include "src/core/features.hpp"

using namespace cruller;
using namespace cruller::api;

Platform& api::getPlatform(cl_platform_id platform) { return platform == nullptr ? Platform::get() : get(platform); }

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return run(cl_platform_id{}, [&] {
    require(platforms != nullptr || count != nullptr, CL_INVALID_VALUE, "both outputs are null");
    writeEntries(std::array<cl_platform_id, 1>{&Platform::get()}, capacity, platforms, count);
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t capacity, void* answer, size_t* size) {
  return run(platform, [&] {
    getPlatform(platform);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_PLATFORM_PROFILE: return info.text(Platform::kProfile);
      case CL_PLATFORM_VERSION: return info.text(Platform::kVersion);
      case CL_PLATFORM_NUMERIC_VERSION: return info.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR: return info.text(Platform::kName);
      case CL_PLATFORM_EXTENSIONS: return info.names(platformExtensions());
      case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return info.list(platformExtensions());
      case CL_PLATFORM_HOST_TIMER_RESOLUTION: return info.value<cl_ulong>(1);
      case CL_PLATFORM_ICD_SUFFIX_KHR: return info.text("CRULLER");
      case CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
        return info.list(
            externalHandleTypes(std::ranges::all_of(Platform::get().devices(), importsDmaBufs, &Device::capabilities)));
      default: Info::unknown(query);
    }
  });
}

// The compiler holds nothing between builds.
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return run(platform, [&] { get(platform); });
}
cl_int clUnloadCompiler() { return CL_SUCCESS; }
