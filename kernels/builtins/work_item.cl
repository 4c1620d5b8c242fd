#include "builtins.h"

#define LAUNCH __cruller_launch()
#define BY_AXIS(x, y, z, beyond) (dimension == 0 ? (x) : dimension == 1 ? (y) : dimension == 2 ? (z) : (beyond))
#define ID(name) BY_AXIS(__cruller_##name##_x(), __cruller_##name##_y(), __cruller_##name##_z(), 0)
#define FIELD(name, beyond) BY_AXIS(LAUNCH->name[0], LAUNCH->name[1], LAUNCH->name[2], beyond)

// No device has larger groups; the mask tells the optimiser so.
#define GROUP_EXTENT_MASK 0xffff

BUILTIN uint get_work_dim(void) { return LAUNCH->dimensions; }
BUILTIN size_t get_global_id(uint dimension) { return ID(global_id); }
BUILTIN size_t get_local_id(uint dimension) { return ID(local_id); }
BUILTIN size_t get_group_id(uint dimension) { return ID(group_id); }
BUILTIN size_t get_global_size(uint dimension) { return narrowed(FIELD(globalSize, 1)); }
BUILTIN size_t get_global_offset(uint dimension) { return narrowed(FIELD(globalOffset, 0)); }
BUILTIN size_t get_num_groups(uint dimension) { return narrowed(FIELD(groupCount, 1)); }
BUILTIN size_t get_local_size(uint dimension) { return FIELD(localSize, 1) & GROUP_EXTENT_MASK; }
BUILTIN size_t get_enqueued_local_size(uint dimension) { return FIELD(enqueuedLocalSize, 1) & GROUP_EXTENT_MASK; }

HELPER size_t position(uint dimension) { return get_global_id(dimension) - get_global_offset(dimension); }

BUILTIN size_t get_global_linear_id(void) {
  return (position(2) * get_global_size(1) + position(1)) * get_global_size(0) + position(0);
}

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
