// What backend/compiler/bounds_checks.cpp calls.
#include "backend/check_abi.h"
#include "builtins.h"

// The log comes as a number, so that the optimiser does not take it for memory that the kernel could be using.
void __cruller_report_fault(ulong address, uint slot, ulong place, ulong what, ulong bytes, ulong offset,
                            ulong objectBytes, ulong x, ulong y, ulong z) {
  global struct FaultLog* log = (global struct FaultLog*)address;
  if (log->counts[slot] >= kFaultCountLimit) return;
  if (__atomic_fetch_add(&log->counts[slot], 1, __ATOMIC_RELAXED) != 0) return;
  log->hasFaults = 1;
  log->first[slot] = (struct Fault){place, what, bytes, offset, objectBytes, {x, y, z}};
}

// Whether the bytes all lie in one of the launch's ranges.
bool __cruller_is_in_a_range(uint checkOffset, ulong address, ulong bytes) {
  const struct CheckHeader* header = (const struct CheckHeader*)((const char*)__cruller_launch() + checkOffset);
  const struct MemoryRange* ranges = (const struct MemoryRange*)(header + 1);
  bool isInside = false;
  for (ulong i = 0; i < header->rangeCount; ++i) {
    isInside |= (bytes <= ranges[i].bytes) & (address - ranges[i].start <= ranges[i].bytes - bytes);
  }
  return isInside;
}
