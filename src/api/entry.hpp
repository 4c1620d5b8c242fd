#pragma once
// What every entry point starts with: handles are checked, and exceptions become error codes.

#include <span>

#include "src/core/command_buffer.hpp"
#include "src/core/kernel.hpp"
#include "src/core/platform.hpp"
#include "src/core/queue.hpp"
#include "src/core/sampler.hpp"
#include "src/core/tracing.hpp"

namespace cruller::api {

using namespace core;  // NOLINT(google-build-using-namespace): the entry points are a thin layer over it.

/// The object behind each kind of handle, and the error for a bad one.
template <typename CHandle>
struct HandleTraits;

#define CRULLER_HANDLE(CHandle, CoreType, code, noun) \
  template <>                                         \
  struct HandleTraits<CHandle> {                      \
    using Type = CoreType;                            \
    static constexpr cl_int kInvalid = code;          \
    static constexpr std::string_view kNoun = noun;   \
  };
CRULLER_HANDLE(cl_platform_id, Platform, CL_INVALID_PLATFORM, "platform")
CRULLER_HANDLE(cl_device_id, Device, CL_INVALID_DEVICE, "device")
CRULLER_HANDLE(cl_context, Context, CL_INVALID_CONTEXT, "context")
CRULLER_HANDLE(cl_command_queue, Queue, CL_INVALID_COMMAND_QUEUE, "command queue")
CRULLER_HANDLE(cl_mem, Memory, CL_INVALID_MEM_OBJECT, "memory object")
CRULLER_HANDLE(cl_sampler, Sampler, CL_INVALID_SAMPLER, "sampler")
CRULLER_HANDLE(cl_program, Program, CL_INVALID_PROGRAM, "program")
CRULLER_HANDLE(cl_kernel, Kernel, CL_INVALID_KERNEL, "kernel")
CRULLER_HANDLE(cl_command_buffer_khr, CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR, "command buffer")
CRULLER_HANDLE(cl_event, Event, CL_INVALID_EVENT, "event")

template <typename CHandle>
using ObjectOf = typename HandleTraits<CHandle>::Type;

/// The object, or null if the handle is not a live one of its type.
template <typename CHandle>
ObjectOf<CHandle>* find(CHandle handle) {
  constexpr bool kSurvivesFork = std::is_same_v<CHandle, cl_platform_id> || std::is_same_v<CHandle, cl_device_id>;
  const bool isLive = handle != nullptr && handle->dispatch == &kDispatchTable &&
                      handle->tag == ObjectOf<CHandle>::kTag && (kSurvivesFork || handle->generation == forkGeneration);
  return isLive ? static_cast<ObjectOf<CHandle>*>(handle) : nullptr;
}

[[noreturn]] void refuseHandle(const Handle* handle, Tag expected, std::string_view noun, cl_int code);

template <typename CHandle>
ObjectOf<CHandle>& get(CHandle handle, cl_int code = HandleTraits<CHandle>::kInvalid) {
  ObjectOf<CHandle>* object = find(handle);
  if (object == nullptr) refuseHandle(handle, ObjectOf<CHandle>::kTag, HandleTraits<CHandle>::kNoun, code);
  return *object;
}

/// An array that is null exactly when its count is zero.
template <typename T>
std::span<T> listOf(T* entries, size_t count, std::string_view what, cl_int code = CL_INVALID_VALUE) {
  require((entries == nullptr) == (count == 0), code, "the list of {} is {} but its length is {}", what,
          entries == nullptr ? "null" : "given", count);
  return {entries, count};
}

template <typename CHandle>
std::vector<ObjectOf<CHandle>*> getAll(std::span<const CHandle> handles,
                                       cl_int code = HandleTraits<CHandle>::kInvalid) {
  std::vector<ObjectOf<CHandle>*> objects;
  objects.reserve(handles.size());
  for (const CHandle handle : handles) objects.push_back(&get(handle, code));
  return objects;
}

template <typename T>
T& notNull(T* pointer, std::string_view name) {
  require(pointer != nullptr, CL_INVALID_VALUE, "{} is null", name);
  return *pointer;
}

inline void requireData(const void* pointer, std::string_view name) {
  require(pointer != nullptr, CL_INVALID_VALUE, "{} is null", name);
}

template <typename Child>
Child& inContext(Child& child, const Context& context, std::string_view noun) {
  require(&child.context() == &context, CL_INVALID_CONTEXT, "the {} belongs to another context", noun);
  return child;
}

/// Calls `visit(name, value)` for each pair of a zero-terminated list, and returns a copy with its terminator.
template <typename Property, typename Visit>
std::vector<Property> readProperties(const Property* list, cl_int repeatedCode, const Visit& visit) {
  std::vector<Property> copy;
  if (list == nullptr) return copy;
  for (; *list != 0; list += 2) {
    for (size_t seen = 0; seen < copy.size(); seen += 2)
      require(copy[seen] != *list, repeatedCode, "property {:#x} is given twice", *list);
    visit(list[0], list[1]);
    copy.insert(copy.end(), list, list + 2);
  }
  copy.push_back(0);
  return copy;
}

template <typename CHandle>
cl_int reportFailure(CHandle subject, const char* function) noexcept {
  const Error error = Error::current();
  const Context* context = nullptr;
  if constexpr (requires { find(subject)->context(); }) {
    if (auto* object = find(subject)) context = &object->context();
  }
  Context::report(context, function, error);
  return error.code();
}

/// Runs the body of an entry point that returns a code. `subject` is the handle whose context hears of a failure.
template <typename CHandle, typename Body>
cl_int run(CHandle subject, const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  const TracedCall traced(function);
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return reportFailure(subject, function);
  }
}

/// Runs the body of an entry point that returns an object or a pointer.
template <typename CHandle, typename Body>
auto create(CHandle subject, cl_int* errorCode, const Body& body,
            const char* function = __builtin_FUNCTION()) noexcept {
  decltype(body()) made = nullptr;
  const cl_int code = run(subject, [&] { made = body(); }, function);
  if (errorCode != nullptr) *errorCode = code;
  return made;
}

template <typename CHandle>
cl_int retain(CHandle handle, const char* function = __builtin_FUNCTION()) noexcept {
  return run(handle, [&] { get(handle).retain(); }, function);
}

/// `onLast` sees the object when the application lets go of it for good.
template <typename CHandle, typename OnLast = void (*)(ObjectOf<CHandle>&)>
cl_int release(
    CHandle handle, const OnLast& onLast = [](ObjectOf<CHandle>&) {},
    const char* function = __builtin_FUNCTION()) noexcept {
  return run(
      handle,
      [&] {
        if (const auto last = get(handle).release(HandleTraits<CHandle>::kInvalid)) onLast(*last);
      },
      function);
}

}  // namespace cruller::api
