#include "builtins.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  __cruller_fence(order, flags & CLK_GLOBAL_MEM_FENCE ? scope : memory_scope_work_group);
}

// The specification promises these only within a work-group, but programs rely on them between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

BUILTIN void barrier(cl_mem_fence_flags flags) { __cruller_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __cruller_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  const bool beyondGroup = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
  if (beyondGroup) atomic_work_item_fence(flags, memory_order_release, scope);
  __cruller_barrier();
  if (beyondGroup) atomic_work_item_fence(flags, memory_order_acquire, scope);
}

BUILTIN void wait_group_events(int count, event_t* events) { __cruller_barrier(); }

// The work-items share the copy out, and wait_group_events joins them.
#define ASYNC_COPIES(T)                                                                                             \
  BUILTIN event_t async_work_group_strided_copy(T* to, const T* from, size_t count, size_t stride, event_t event) { \
    const bool gathers = __cruller_is_local(to);                                                                    \
    for (size_t i = get_local_linear_id(); i < count; i += group_items()) {                                         \
      to[gathers ? i : i * stride] = from[gathers ? i * stride : i];                                                \
    }                                                                                                               \
    return event;                                                                                                   \
  }                                                                                                                 \
  BUILTIN event_t async_work_group_copy(T* to, const T* from, size_t count, event_t event) {                        \
    return async_work_group_strided_copy(to, from, count, 1, event);                                                \
  }                                                                                                                 \
  BUILTIN void prefetch(const T* from, size_t count) {}
#define VECTOR_ASYNC_COPIES(N, T) ASYNC_COPIES(T##N)
#define ALL_ASYNC_COPIES(T) \
  ASYNC_COPIES(T)           \
  FOR_WIDTHS(VECTOR_ASYNC_COPIES, T)
FOR_SCALARS(ALL_ASYNC_COPIES)
