// What the host and kernels with bounds checks agree on. This file is both C++ and OpenCL C.
//
// Such a kernel's argument block goes on, at KernelInfo::checkOffset, with a CheckHeader and then MemoryRanges: one for
// each pointer or image argument, one for the program's variables, and up to kMaxSharedRanges for shared memory.
#ifndef CRULLER_BACKEND_CHECK_ABI_H
#define CRULLER_BACKEND_CHECK_ABI_H

#ifdef __cplusplus
namespace cruller::abi {
#endif

struct CheckHeader {
  unsigned long faultLog;
  unsigned long localBytes;
  unsigned long rangeCount;
};

struct MemoryRange {
  unsigned long start;
  unsigned long bytes;
};

enum { kMaxSharedRanges = 16 };

enum { kFaultRead, kFaultWrite, kFaultAtomic };

// Fault::object is one of these, or else counts on through the kernel's arguments and then the program's variables.
enum { kUnknownObject, kNullObject, kFirstArgumentObject };

struct Fault {
  unsigned long place;  // A hash of the file's name above the line.
  unsigned long what;   // The object, above the column in 16 bits, above the kind of access in 16 bits.
  unsigned long bytes;
  unsigned long offset;  // Or the address, for kUnknownObject.
  unsigned long objectBytes;
  unsigned long workItem[3];
};

// Counting stops soon after the limit, so that a kernel that is wrong everywhere still ends in good time.
enum { kFaultSlots = 512, kFaultCountLimit = 100000 };

// In pinned memory. Each place in the code has a slot, where the first work-item to count itself describes its fault.
struct FaultLog {
  unsigned long hasFaults;  // Spares the host a search after each launch.
  unsigned long counts[kFaultSlots];
  struct Fault first[kFaultSlots];
};

#ifdef __cplusplus
}  // namespace cruller::abi
#endif

#endif
