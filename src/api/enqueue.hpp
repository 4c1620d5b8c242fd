#pragma once

#include "src/api/entry.hpp"

namespace cruller::api {

/// The arguments that every clEnqueue* call shares.
struct Command {
  cl_command_queue queue;
  cl_command_type type;
  cl_uint waitCount;
  const cl_event* waitList;
  cl_event* event;
  cl_bool isBlocking = CL_FALSE;
};

/// Checks a call's own arguments and makes its operation. It changes nothing.
using BuildOperation = FunctionRef<std::unique_ptr<Operation>(Queue&)>;

/// Checks the shared arguments, builds the operation and hands it to the scheduler. Throws.
void submit(const Command& command, BuildOperation build);

/// The whole of a clEnqueue* entry point.
inline cl_int enqueue(const Command& command, BuildOperation build,
                      const char* function = __builtin_FUNCTION()) noexcept {
  return run(command.queue, [&] { submit(command, build); }, function);
}

}  // namespace cruller::api
