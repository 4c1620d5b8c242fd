#include "src/core/tracing.hpp"

#include <unistd.h>

#include "backend/compiler/machine_code.hpp"
#include "src/core/queue.hpp"

namespace cruller::core {
namespace {

using records::Activity;

uint32_t thisThread() {
  // Asking is a system call. A forked child's thread has a new number.
  thread_local std::pair<uint32_t, uint32_t> known{UINT32_MAX, 0};
  if (known.first != forkGeneration) known = {forkGeneration, gettid()};
  return known.second;
}

const char* commandName(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT: return "read buffer";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT: return "write buffer";
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT: return "copy buffer";
    case CL_COMMAND_FILL_BUFFER: return "fill buffer";
    case CL_COMMAND_READ_IMAGE: return "read image";
    case CL_COMMAND_WRITE_IMAGE: return "write image";
    case CL_COMMAND_COPY_IMAGE: return "copy image";
    case CL_COMMAND_FILL_IMAGE: return "fill image";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
    case CL_COMMAND_SVM_MAP: return "map";
    case CL_COMMAND_UNMAP_MEM_OBJECT:
    case CL_COMMAND_SVM_UNMAP: return "unmap";
    case CL_COMMAND_SVM_MEMCPY: return "copy shared memory";
    case CL_COMMAND_SVM_MEMFILL: return "fill shared memory";
    case CL_COMMAND_SVM_FREE: return "free shared memory";
    case CL_COMMAND_MIGRATE_MEM_OBJECTS:
    case CL_COMMAND_SVM_MIGRATE_MEM: return "migrate";
    case CL_COMMAND_NDRANGE_KERNEL: return "empty launch";
    case CL_COMMAND_NATIVE_KERNEL: return "native kernel";
    case CL_COMMAND_COMMAND_BUFFER_KHR: return "command buffer";
    case CL_COMMAND_BARRIER: return "barrier";
    case CL_COMMAND_MARKER: return "marker";
    default: return "command";
  }
}

void traceOnThisThread(Activity activity, uint64_t start) {
  activity.thread = thisThread();
  traceCommand(activity, start, nowNanoseconds());
}

void traceMachineCode(const compiler::KernelInfo& kernel, uint64_t start, bool wasCached) {
  const TraceNote note = makeNote(Activity::Kind::MachineCode, kernel.name);
  if (!note) return;
  note->detail = wasCached ? "from the cache" : "compiled";
  traceOnThisThread(*note, start);
}

[[maybe_unused]] const bool kIsObserving = (compiler::observeMachineCode(traceMachineCode), true);

}  // namespace

void TracedCall::write() const noexcept try {
  const uint64_t end = nowNanoseconds();
  traceTool.write(records::Call{function_, thisThread(), start_, end});
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the application matters more than its trace.
}

void TracedWork::write() const noexcept try {
  traceOnThisThread(*note_, start_);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as above.
}

TraceNote makeNote(Activity::Kind kind, std::string_view name) {
  if (!traceTool.isOn()) return nullptr;
  auto note = std::make_unique<Activity>();
  note->kind = kind;
  note->name = name;
  return note;
}

TraceNote noteCommand(TraceNote note, const Queue& queue, cl_command_type type) {
  if (!note) note = makeNote(Activity::Kind::Other, {});
  if (note->kind != Activity::Kind::Kernel) note->name = commandName(type);
  note->thread = thisThread();
  note->queued = nowNanoseconds();
  note->queue = reinterpret_cast<uint64_t>(&queue);
  note->device = queue.device().capabilities().name;
  return note;
}

void traceCommand(Activity& note, uint64_t start, uint64_t end) {
  note.start = start;
  note.end = end;
  traceTool.write(note);
}

}  // namespace cruller::core
