#include "src/core/error.hpp"

#include "backend/failure.hpp"

namespace cruller::core {

Error Error::current() noexcept {
  // Made in advance, since there may be no memory for it later.
  static const Error outOfMemory(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  try {
    try {
      throw;
    } catch (const Error& error) {
      return error;
    } catch (const backend::Failure& failure) {
      const bool isMemory = failure.kind() == backend::Failure::Kind::OutOfDeviceMemory;
      return {isMemory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES, failure.what()};
    } catch (const std::bad_alloc&) {
      return outOfMemory;
    } catch (const std::exception& other) {
      return {CL_OUT_OF_RESOURCES, other.what()};
    }
  } catch (...) {
    return outOfMemory;
  }
}

void throwError(cl_int code, std::string_view reason, std::format_args arguments) {
  throw Error(code, formatArguments(reason, arguments));
}

}  // namespace cruller::core
