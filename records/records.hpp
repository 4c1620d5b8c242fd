#pragma once
// What the driver tells the `cruller` command while an application runs. Change kLayoutVersion with any of it.

#include <cstdint>
#include <string>
#include <variant>

#include "support/numeric.hpp"

namespace cruller::records {

inline constexpr uint32_t kLayoutVersion = 1;

/// Something that kept the driver from doing what the tool asked.
struct Problem {
  std::string reason;
  static void fields(auto& self, auto& archive) { archive(self.reason); }
};

/// A kernel that the tool has seen. Each is mentioned at least once.
struct KernelSeen {
  std::string name;
  static void fields(auto& self, auto& archive) { archive(self.name); }
};

/// The out-of-range accesses of one kind, to one object, at one place. The details are those of the first.
struct Fault {
  std::string kernel;
  std::string file;  ///< Empty when the program has no line numbers.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string lineText;
  std::string access;  ///< "read", "write" or "atomic update".
  std::string object;  ///< For example "argument 'in'". Empty when the pointer's origin is unknown.
  uint64_t bytes = 0;
  int64_t offset = 0;  ///< Or the address, without an object.
  uint64_t objectBytes = 0;
  Size3 workItem{};
  uint64_t count = 0;  ///< Since the last record for the same place.
  bool countIsExact = true;

  static void fields(auto& self, auto& archive) {
    archive(self.kernel, self.file, self.line, self.column, self.lineText, self.access, self.object, self.bytes,
            self.offset, self.objectBytes, self.workItem, self.count, self.countIsExact);
  }
};

/// A call of an entry point. Times are those of nowNanoseconds.
struct Call {
  std::string name;
  uint32_t thread = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  static void fields(auto& self, auto& archive) { archive(self.name, self.thread, self.start, self.end); }
};

/// How a transfer's bytes travel.
enum class Route : uint8_t { None, InPlace, HostCopy, Kernel, CopyEngine, Bounce, Staged };

/// Work that the driver or a device did.
struct Activity {
  enum class Kind : uint8_t { Build, MachineCode, Kernel, Transfer, Migration, Other };

  Kind kind = Kind::Other;
  std::string name;
  /// How a kernel was vectorised, a transfer's internal kernel, or where machine code came from.
  std::string detail;
  uint32_t thread = 0;  ///< That did it, or that enqueued it.
  uint64_t start = 0;
  uint64_t end = 0;

  // For a command.
  uint64_t queue = 0;
  uint64_t queued = 0;
  std::string device;

  Route route = Route::None;
  uint64_t bytes = 0;

  // For a kernel.
  Size3 global{};
  Size3 local{};
  /// The groups that it takes to occupy the device, and the work-items that fill a vector or a warp. Zero where the
  /// launch's groups make no difference.
  uint32_t computeUnits = 0;
  uint32_t groupSizeMultiple = 0;

  /// For a build: a hash of its source and options.
  uint64_t fingerprint = 0;

  static void fields(auto& self, auto& archive) {
    archive(self.kind, self.name, self.detail, self.thread, self.start, self.end, self.queue, self.queued, self.device,
            self.route, self.bytes, self.global, self.local, self.computeUnits, self.groupSizeMultiple,
            self.fingerprint);
  }
};

using Record = std::variant<Problem, KernelSeen, Fault, Call, Activity>;

}  // namespace cruller::records
