#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;

namespace {

cl_sampler makeSampler(Context& context, Sampler::Description description) {
  require(description.isNormalized <= CL_TRUE, CL_INVALID_VALUE, "normalized_coords must be a cl_bool");
  require(description.addressing >= CL_ADDRESS_NONE && description.addressing <= CL_ADDRESS_MIRRORED_REPEAT,
          CL_INVALID_VALUE, "{:#x} is not an addressing mode", description.addressing);
  require(description.filter == CL_FILTER_NEAREST || description.filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "{:#x} is not a filter mode", description.filter);
  return std::make_shared<Sampler>(context, std::move(description))->retain();
}

}  // namespace

cl_sampler clCreateSampler(cl_context context, cl_bool isNormalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* errorCode) {
  return create(context, errorCode, [&] { return makeSampler(get(context), {isNormalized, addressing, filter, {}}); });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties,
                                         cl_int* errorCode) {
  return create(context, errorCode, [&] {
    Context& owner = get(context);
    Sampler::Description description;
    description.properties =
        readProperties(properties, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties wide) {
          const cl_uint value = std::min<cl_sampler_properties>(wide, CL_UINT_MAX);
          switch (name) {
            case CL_SAMPLER_NORMALIZED_COORDS: description.isNormalized = value; break;
            case CL_SAMPLER_ADDRESSING_MODE: description.addressing = value; break;
            case CL_SAMPLER_FILTER_MODE: description.filter = value; break;
            default: fail(CL_INVALID_VALUE, "sampler property {:#x} is not supported", name);
          }
        });
    return makeSampler(owner, std::move(description));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return release(sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    const Sampler& sampler = get(handle);
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_SAMPLER_REFERENCE_COUNT: return info.value<cl_uint>(sampler.applicationCount());
      case CL_SAMPLER_CONTEXT: return info.value<cl_context>(&sampler.context());
      case CL_SAMPLER_NORMALIZED_COORDS: return info.value<cl_bool>(sampler.description().isNormalized);
      case CL_SAMPLER_ADDRESSING_MODE: return info.value<cl_addressing_mode>(sampler.description().addressing);
      case CL_SAMPLER_FILTER_MODE: return info.value<cl_filter_mode>(sampler.description().filter);
      case CL_SAMPLER_PROPERTIES: return info.list(sampler.description().properties);
      default: Info::unknown(query);
    }
  });
}
