#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cruller {

struct Setting {
  const char* name;
  const char* fallback;  ///< The default, in words.
  const char* meaning;

  /// The variable's value; empty when it is not set.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::optional<uint64_t> number() const;
};

/// Every environment variable that the driver reads.
namespace settings {
inline constexpr Setting kDevices{"CRULLER_DEVICES", "gpu,cpu",
                                  "Devices to show: a comma-separated list of gpu, cpu and, for tests, simulated"};
inline constexpr Setting kLog{"CRULLER_LOG", "off", "error explains each failed call on stderr; debug says more"};
inline constexpr Setting kCacheDir{"CRULLER_CACHE_DIR", "$XDG_CACHE_HOME/cruller or ~/.cache/cruller",
                                   "Where compiled kernels are kept"};
inline constexpr Setting kCacheMib{"CRULLER_CACHE_MIB", "1024", "Size limit of the kernel cache; 0 turns it off"};
inline constexpr Setting kThreads{"CRULLER_THREADS", "the affinity mask, within the cgroup quota",
                                  "Threads that run CPU kernels and host transfers"};
inline constexpr Setting kCpuTarget{"CRULLER_CPU_TARGET", "this processor",
                                    "Instruction set for CPU kernels: sse2, sse4, avx2 or avx512"};
inline constexpr Setting kCheck{"CRULLER_CHECK", "off", "Set by `cruller check`: the folder for what the checks find"};
inline constexpr Setting kTrace{"CRULLER_TRACE", "off",
                                "Set by `cruller trace`: the folder for the timeline's records"};
inline constexpr Setting kCapture{"CRULLER_CAPTURE", "off", "Set by `cruller capture`: the folder for the capture"};
inline constexpr Setting kCaptureKernel{"CRULLER_CAPTURE_KERNEL", "none",
                                        "Set by `cruller capture`: the kernel's name"};
inline constexpr Setting kCaptureLaunch{"CRULLER_CAPTURE_LAUNCH", "1",
                                        "Set by `cruller capture`: which launch of the kernel, counting from 1"};

inline constexpr std::array kAll{kDevices, kLog,   kCacheDir, kCacheMib,      kThreads,      kCpuTarget,
                                 kCheck,   kTrace, kCapture,  kCaptureKernel, kCaptureLaunch};
}  // namespace settings

}  // namespace cruller
