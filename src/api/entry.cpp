#include "src/api/entry.hpp"

namespace cruller::api {

void refuseHandle(const Handle* handle, Tag expected, std::string_view noun, cl_int code) {
  require(handle != nullptr, code, "the {} is null", noun);
  require(handle->dispatch == &kDispatchTable && handle->tag == expected, code,
          "{} is not a {} of this driver, or has been released", static_cast<const void*>(handle), noun);
  fail(code, "the {} was made before this process was forked; make a new context", noun);
}

}  // namespace cruller::api
