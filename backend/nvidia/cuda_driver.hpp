#pragma once
// The part of the CUDA driver API that this back end uses, found at run time. Building needs no CUDA toolkit.

#include <array>
#include <cstddef>
#include <cstdint>

namespace cruller::backend::nvidia {

namespace cuda {

using Result = int;
using Ordinal = int;
using Pointer = uint64_t;
using Context = struct ContextHandle*;
using Module = struct ModuleHandle*;
using Function = struct FunctionHandle*;
using Stream = struct StreamHandle*;
using Event = struct EventHandle*;
using Graph = struct GraphHandle*;
using GraphNode = struct GraphNodeHandle*;
using ExecutableGraph = struct ExecutableGraphHandle*;
using Linker = struct LinkerHandle*;

inline constexpr Result kSuccess = 0;
inline constexpr Result kOutOfMemory = 2;
inline constexpr Result kNotReady = 600;

// NOLINTBEGIN(performance-enum-size): these are ints in the driver's ABI.
enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockX = 2,
  MaxBlockY = 3,
  MaxBlockZ = 4,
  MaxGridX = 5,
  MaxGridY = 6,
  MaxGridZ = 7,
  WarpSize = 10,
  RegistersPerBlock = 12,
  ClockKilohertz = 13,
  Multiprocessors = 16,
  KernelTimeout = 17,
  Integrated = 18,
  EccEnabled = 32,
  PciBus = 33,
  PciDevice = 34,
  L2Bytes = 38,
  CopyEngines = 40,
  PciDomain = 50,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SharedBytesWithOptIn = 97,
};
enum class FunctionAttribute : int { MaxThreadsPerBlock = 0, Registers = 4, MaxDynamicSharedBytes = 8 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
enum class JitInput : int { Ptx = 1 };
// NOLINTEND(performance-enum-size)

inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kHostPortableAndMapped = 3;
inline constexpr unsigned kAttachGlobal = 1;
inline constexpr int kCaptureRelaxed = 2;
inline constexpr unsigned kEventWithoutTiming = 2;
inline constexpr unsigned kWaitGreaterOrEqual = 0;

/// CUDA_MEMCPY3D, between addresses of the unified address space.
struct BoxCopy {
  struct Side {
    std::array<size_t, 4> originAndLevel{};
    int memoryType = 4;  // Unified.
    const void* host = nullptr;
    Pointer start = 0;
    std::array<void*, 2> arrayAndReserved{};
    size_t rowPitch = 0;
    size_t rowsPerSlice = 0;
  };
  Side source;
  Side destination;
  size_t rowBytes;
  size_t rows;
  size_t slices;
};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelCall {
  struct Shape {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;

    bool operator==(const Shape&) const = default;
  };
  Function function;
  Shape shape;
  void** parameters;
  void** extra = nullptr;
};

// Each entry is the name used here, the exported symbol and the parameters.
#define CRULLER_CUDA_FUNCTIONS(F)                                                                                   \
  F(init, cuInit, unsigned)                                                                                         \
  F(driverVersion, cuDriverGetVersion, int*)                                                                        \
  F(errorText, cuGetErrorString, Result, const char**)                                                              \
  F(deviceCount, cuDeviceGetCount, int*)                                                                            \
  F(deviceAt, cuDeviceGet, Ordinal*, int)                                                                           \
  F(deviceName, cuDeviceGetName, char*, int, Ordinal)                                                               \
  F(deviceUuid, cuDeviceGetUuid_v2, std::array<uint8_t, 16>*, Ordinal)                                              \
  F(deviceMemory, cuDeviceTotalMem_v2, size_t*, Ordinal)                                                            \
  F(deviceAttribute, cuDeviceGetAttribute, int*, DeviceAttribute, Ordinal)                                          \
  F(retainPrimaryContext, cuDevicePrimaryCtxRetain, Context*, Ordinal)                                              \
  F(currentContext, cuCtxGetCurrent, Context*)                                                                      \
  F(setCurrentContext, cuCtxSetCurrent, Context)                                                                    \
  F(allocate, cuMemAlloc_v2, Pointer*, size_t)                                                                      \
  F(allocateManaged, cuMemAllocManaged, void**, size_t, unsigned)                                                   \
  F(memoryInfo, cuMemGetInfo_v2, size_t*, size_t*)                                                                  \
  F(free, cuMemFree_v2, Pointer)                                                                                    \
  F(registerHost, cuMemHostRegister_v2, void*, size_t, unsigned)                                                    \
  F(unregisterHost, cuMemHostUnregister, void*)                                                                     \
  F(hostAddress, cuMemHostGetDevicePointer_v2, Pointer*, void*, unsigned)                                           \
  F(copy, cuMemcpyAsync, Pointer, Pointer, size_t, Stream)                                                          \
  F(copyBox, cuMemcpy3DAsync_v2, const BoxCopy*, Stream)                                                            \
  F(fillWords, cuMemsetD32Async, Pointer, unsigned, size_t, Stream)                                                 \
  F(createLinker, cuLinkCreate_v2, unsigned, JitOption*, void**, Linker*)                                           \
  F(addToLinker, cuLinkAddData_v2, Linker, JitInput, void*, size_t, const char*, unsigned, JitOption*, void**)      \
  F(link, cuLinkComplete, Linker, void**, size_t*)                                                                  \
  F(destroyLinker, cuLinkDestroy, Linker)                                                                           \
  F(loadModule, cuModuleLoadData, Module*, const void*)                                                             \
  F(unloadModule, cuModuleUnload, Module)                                                                           \
  F(findFunction, cuModuleGetFunction, Function*, Module, const char*)                                              \
  F(functionAttribute, cuFuncGetAttribute, int*, FunctionAttribute, Function)                                       \
  F(setFunctionAttribute, cuFuncSetAttribute, Function, FunctionAttribute, int)                                     \
  F(launch, cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, \
    void**, void**)                                                                                                 \
  F(createStream, cuStreamCreate, Stream*, unsigned)                                                                \
  F(queryStream, cuStreamQuery, Stream)                                                                             \
  F(writeValue, cuStreamWriteValue64_v2, Stream, Pointer, uint64_t, unsigned)                                       \
  F(waitValue, cuStreamWaitValue64_v2, Stream, Pointer, uint64_t, unsigned)                                         \
  F(beginCapture, cuStreamBeginCapture_v2, Stream, int)                                                             \
  F(endCapture, cuStreamEndCapture, Stream, Graph*)                                                                 \
  F(createGraph, cuGraphCreate, Graph*, unsigned)                                                                   \
  F(addKernelNode, cuGraphAddKernelNode, GraphNode*, Graph, const GraphNode*, size_t, const KernelCall*)            \
  F(updateKernelNode, cuGraphExecKernelNodeSetParams, ExecutableGraph, GraphNode, const KernelCall*)                \
  F(instantiateGraph, cuGraphInstantiateWithFlags, ExecutableGraph*, Graph, uint64_t)                               \
  F(launchGraph, cuGraphLaunch, ExecutableGraph, Stream)                                                            \
  F(destroyGraph, cuGraphDestroy, Graph)                                                                            \
  F(destroyExecutableGraph, cuGraphExecDestroy, ExecutableGraph)                                                    \
  F(createEvent, cuEventCreate, Event*, unsigned)                                                                   \
  F(recordEvent, cuEventRecord, Event, Stream)                                                                      \
  F(followEvent, cuStreamWaitEvent, Stream, Event, unsigned)                                                        \
  F(waitForEvent, cuEventSynchronize, Event)                                                                        \
  F(millisecondsBetween, cuEventElapsedTime, float*, Event, Event)

struct Driver {
#define CRULLER_DECLARE(name, symbol, ...) Result (*name)(__VA_ARGS__) = nullptr;
  CRULLER_CUDA_FUNCTIONS(CRULLER_DECLARE)
#undef CRULLER_DECLARE
  int version = 0;
};

}  // namespace cuda

/// Loads and initialises libcuda on the first call. Throws Failure if it is missing, old or broken.
const cuda::Driver& driver();

/// Throws Failure, with the driver's words, unless `result` is success.
void check(cuda::Result result, const char* doing);

/// Makes a context current for a scope, then restores the application's.
class CurrentContext {
 public:
  explicit CurrentContext(cuda::Context context);
  ~CurrentContext();
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

 private:
  cuda::Context previous_ = nullptr;
  bool changed_ = false;
};

}  // namespace cruller::backend::nvidia
