#pragma once
// cl_khr_external_memory, with dma-bufs as its one type of handle.

#include "src/api/entry.hpp"

namespace cruller::api {

/// The answer to the queries for handle types.
inline std::vector<cl_external_memory_handle_type_khr> externalHandleTypes(bool imports) {
  if (!imports) return {};
  return {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR};
}

/// What the property list of a new buffer or image asks for.
struct MemoryProperties {
  std::vector<cl_mem_properties> list;  ///< As given, with its terminator.
  std::optional<int> dmaBuf;
  std::vector<Device*> devices;  ///< Those that may acquire the dma-buf.
};

/// Also checks that the flags go with them.
MemoryProperties readMemoryProperties(const Context& context, const cl_mem_properties* list, cl_mem_flags flags);

/// Makes an object on the properties' dma-buf. The descriptor passes to the driver only if this returns.
cl_mem importDmaBuf(Context& context, const MemoryProperties& properties, Memory::Description description);

}  // namespace cruller::api
