#pragma once

#include <cstddef>
#include <functional>

namespace cruller {

/// Starts a detached thread with the default floating-point mode, the process's affinity mask and no asynchronous
/// signals, so that the application's handlers run only on its own threads. Throws std::system_error.
void startThread(const char* name, size_t stackBytes, std::function<void()> body);

}  // namespace cruller
