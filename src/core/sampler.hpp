#pragma once

#include "backend/abi.h"
#include "src/core/context.hpp"

namespace cruller::core {

class Sampler final : public Object<Sampler, _cl_sampler, Tag::Sampler> {
 public:
  struct Description {
    cl_bool isNormalized = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    std::vector<cl_sampler_properties> properties;
  };

  Sampler(Context& context, Description description) : context_(context.ref()), description_(std::move(description)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Description& description() const { return description_; }

  /// As kernels see it.
  [[nodiscard]] uint32_t bits() const {
    return (description_.isNormalized != CL_FALSE ? abi::kSamplerNormalized : 0) |
           ((description_.addressing - CL_ADDRESS_NONE) << abi::kSamplerAddressShift) |
           (description_.filter == CL_FILTER_LINEAR ? abi::kSamplerLinear : abi::kSamplerNearest);
  }

 private:
  const Ref<Context> context_;
  const Description description_;
};

}  // namespace cruller::core
