#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "cruller/host/error.hpp"

namespace cruller::host {

/// Every device of every platform. With no driver installed the list is empty.
inline std::vector<cl::Device> allDevices() {
  const auto list = []<typename Handle>(std::vector<Handle> handles, auto function, auto... arguments) {
    cl_uint count = 0;
    // An empty list is reported as an error.
    if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return handles;
    handles.resize(count);
    detail::check(function(arguments..., count, handles.data(), nullptr), "listing devices");
    return handles;
  };
  std::vector<cl::Device> all;
  for (cl_platform_id platform : list(std::vector<cl_platform_id>(), clGetPlatformIDs)) {
    for (cl_device_id id : list(std::vector<cl_device_id>(), clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      all.emplace_back(id, true);
    }
  }
  return all;
}

/// A device with the context and the queue in which the library works. Copies share them.
class Device {
 public:
  /// Makes a new context and queue.
  explicit Device(const cl::Device& id, cl_command_queue_properties properties = 0)
      : id_(id), context_(detail::create("a context", clCreateContext, nullptr, 1U, &id(), nullptr, nullptr)) {
    // Its replacement is missing from OpenCL 1.2 drivers.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    queue_ = cl::CommandQueue(detail::create("a queue", clCreateCommandQueue, context_(), id(), properties));
#pragma GCC diagnostic pop
  }

  /// Works in the application's own queue, which may be out of order.
  explicit Device(cl::CommandQueue queue)
      : id_(detail::query<cl_device_id>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE), true),
        context_(detail::query<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT), true),
        queue_(std::move(queue)) {}

  [[nodiscard]] const cl::Device& id() const { return id_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] std::string name() const { return detail::query<std::string>(clGetDeviceInfo, id_(), CL_DEVICE_NAME); }

  /// Whether the memory object is in this device's context.
  [[nodiscard]] bool reaches(const cl::Memory& memory) const {
    return detail::query<cl_context>(clGetMemObjectInfo, memory(), CL_MEM_CONTEXT) == context_();
  }

 private:
  cl::Device id_;
  cl::Context context_;
  cl::CommandQueue queue_;
};

namespace detail {

// These two are visible so that all of a program's shared libraries agree on the active device.

[[gnu::visibility("default")]] inline std::optional<Device>& chosenDevice() {
  thread_local std::optional<Device> chosen;
  return chosen;
}

[[gnu::visibility("default")]] inline const Device& defaultDevice() {
  // Never destroyed: at exit the driver may be gone first.
  static const Device* const first = [] {
    const std::vector<cl::Device> all = allDevices();
    require(!all.empty(), CL_DEVICE_NOT_FOUND, "there is no OpenCL device; is a driver installed?");
    return new Device(all.front());
  }();
  return *first;
}

}  // namespace detail

/// The device that this thread uses where a call names none. Until one is chosen, it is the first of `allDevices()`.
inline Device activeDevice() { return detail::chosenDevice() ? *detail::chosenDevice() : detail::defaultDevice(); }

/// Makes a device this thread's active one, until the end of the scope.
class ActiveDevice {
 public:
  [[nodiscard]] explicit ActiveDevice(const Device& device)
      : previous_(std::exchange(detail::chosenDevice(), device)) {}
  ActiveDevice(const ActiveDevice&) = delete;
  ActiveDevice& operator=(const ActiveDevice&) = delete;
  ~ActiveDevice() { detail::chosenDevice() = std::move(previous_); }

 private:
  std::optional<Device> previous_;
};

}  // namespace cruller::host
