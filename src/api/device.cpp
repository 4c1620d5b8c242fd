#include <numeric>

#include "src/api/devices.hpp"
#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

/// The compute units of each sub-device that the properties ask for. `end` is left after their last entry.
std::vector<unsigned> readPartition(const Device& device, const cl_device_partition_property*& end) {
  const cl_device_partition_property scheme = *end++;
  const bool isKnown = scheme == CL_DEVICE_PARTITION_EQUALLY || scheme == CL_DEVICE_PARTITION_BY_COUNTS;
  require(isKnown && device.canBePartitioned(), CL_INVALID_VALUE, "the device cannot be partitioned by scheme {:#x}",
          scheme);
  const cl_device_partition_property units = device.computeUnits();
  std::vector<unsigned> counts;
  if (scheme == CL_DEVICE_PARTITION_EQUALLY) {
    const cl_device_partition_property each = *end++;
    require(each > 0, CL_INVALID_VALUE, "a sub-device cannot have {} compute units", each);
    require(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT, "the device has only {} compute units", units);
    require(each < units, CL_DEVICE_PARTITION_FAILED, "one part would be the whole device");
    counts.assign(units / each, each);
    return counts;
  }
  for (cl_device_partition_property left = units; *end != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *end++) {
    require(*end > 0 && *end <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts must be positive and add up to at most {}", units);
    counts.push_back(*end);
  }
  require(!counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  ++end;
  return counts;
}

}  // namespace

std::vector<Ref<Device>> api::devicesOfType(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE,
          "{:#x} is not a device type", type);
  const std::vector<Ref<Device>>& all = Platform::get().devices();
  std::vector<Ref<Device>> matching;
  for (const Ref<Device>& device : all) {
    if ((type & (device->type() | (device == all.front() ? CL_DEVICE_TYPE_DEFAULT : 0))) != 0)
      matching.push_back(device);
  }
  require(!matching.empty(), CL_DEVICE_NOT_FOUND, "no device has type {:#x}", type);
  return matching;
}

Device& api::getDeviceOf(const Context& context, cl_device_id device) {
  require(context.has(get(device)), CL_INVALID_DEVICE, "the device is not in the context");
  return get(device);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return run(platform, [&] {
    getPlatform(platform);
    require(devices != nullptr || count != nullptr, CL_INVALID_VALUE, "both outputs are null");
    // Applications read the count even when no device is found.
    writeEntries(std::vector<cl_device_id>(), capacity, devices, count);
    writeEntries(handlesOf(devicesOfType(type)), capacity, devices, count);
  });
}

cl_int clCreateSubDevices(cl_device_id parent, const cl_device_partition_property* properties, cl_uint capacity,
                          cl_device_id* devices, cl_uint* count) {
  return run(parent, [&] {
    Device& whole = get(parent);
    const cl_device_partition_property* end = &notNull(properties, "the list of properties");
    const std::vector<unsigned> counts = readPartition(whole, end);
    require(devices == nullptr || capacity >= counts.size(), CL_INVALID_VALUE,
            "there are {} sub-devices, but room for {}", counts.size(), capacity);
    std::vector<cl_device_partition_property> type(properties, end);
    type.push_back(0);
    for (size_t index = 0; devices != nullptr && index < counts.size(); ++index) {
      devices[index] = std::make_shared<Device>(whole, counts[index], type)->retain();
    }
    if (count != nullptr) *count = counts.size();
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return find(device) != nullptr && get(device).parent() == nullptr ? CL_SUCCESS : retain(device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return find(device) != nullptr && get(device).parent() == nullptr ? CL_SUCCESS : release(device);
}

// Profiling counters of every device are on the host's clock.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return run(device, [&] {
    get(device);
    cl_ulong& host = notNull(hostTime, "host_timestamp");
    host = notNull(deviceTime, "device_timestamp") = nowNanoseconds();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return run(device, [&] {
    get(device);
    notNull(hostTime, "host_timestamp") = nowNanoseconds();
  });
}
