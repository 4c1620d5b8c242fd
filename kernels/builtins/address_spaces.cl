#include "builtins.h"

HELPER bool is_global(const void* pointer) { return !__cruller_is_local(pointer) && !__cruller_is_private(pointer); }

// Clang calls these for to_global, to_local and to_private.
global void* __to_global(void* pointer) { return is_global(pointer) ? (global void*)pointer : 0; }
local void* __to_local(void* pointer) { return __cruller_is_local(pointer) ? (local void*)pointer : 0; }
private
void* __to_private(void* pointer) { return __cruller_is_private(pointer) ? (private void*)pointer : 0; }

BUILTIN cl_mem_fence_flags get_fence(void* pointer) {
  return __cruller_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
