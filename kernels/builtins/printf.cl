// What backend/compiler/printf_lowering.cpp calls.
#include "builtins.h"

// Returns where the record's contents go, or null if the buffer is full.
global char* __cruller_printf_reserve(uint length) {
  global struct PrintfHeader* header = (global struct PrintfHeader*)__cruller_launch()->printfBuffer;
  const ulong start = __atomic_fetch_add(&header->used, length, __ATOMIC_RELAXED);
  if (start + sizeof length > header->capacity) return 0;
  // A length of zero ends the records.
  const bool fits = start + length <= header->capacity;
  const uint stored = fits ? length : 0;
  global char* record = (global char*)(header + 1) + start;
  __builtin_memcpy(record, &stored, sizeof stored);
  return fits ? record + sizeof stored : 0;
}

uint __cruller_text_bytes(const char* text) {
  uint length = 0;
  while (text[length] != 0) ++length;
  return length + 1;
}
