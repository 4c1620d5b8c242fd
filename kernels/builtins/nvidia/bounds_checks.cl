// A thread branches by itself, so it answers only for itself. See kMayReach in backend/compiler/primitives.hpp.
#include "../builtins.h"

bool __cruller_may_reach_32(uint value, uint limit) { return value >= limit; }
bool __cruller_may_reach_64(ulong value, ulong limit) { return value >= limit; }
