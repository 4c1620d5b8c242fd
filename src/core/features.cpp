#include "src/core/features.hpp"

#include "support/text.hpp"

namespace cruller::core {
namespace {

using backend::Capabilities;

struct Feature {
  std::string_view name;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
  bool (*isOn)(const Capabilities&) = nullptr;  ///< Null for every device.
};

constexpr cl_version kOne = CL_MAKE_VERSION(1, 0, 0);

constexpr std::array kExtensions{
    Feature{"cl_khr_icd"},
    Feature{"cl_khr_3d_image_writes"},
    Feature{"cl_khr_byte_addressable_store"},
    Feature{"cl_khr_command_buffer", CL_MAKE_VERSION(1, 0, 0)},
    Feature{"cl_khr_create_command_queue"},
    Feature{"cl_khr_depth_images"},
    Feature{"cl_khr_device_uuid"},
    Feature{"cl_khr_extended_bit_ops"},
    Feature{"cl_khr_extended_versioning"},
    Feature{"cl_khr_external_memory", CL_MAKE_VERSION(1, 0, 1), importsDmaBufs},
    Feature{"cl_khr_external_memory_dma_buf", kOne, importsDmaBufs},
    Feature{"cl_khr_fp16"},
    Feature{"cl_khr_fp64"},
    Feature{"cl_khr_global_int32_base_atomics"},
    Feature{"cl_khr_global_int32_extended_atomics"},
    Feature{"cl_khr_il_program"},
    Feature{"cl_khr_image2d_from_buffer"},
    Feature{"cl_khr_int64_base_atomics"},
    Feature{"cl_khr_int64_extended_atomics"},
    Feature{"cl_khr_integer_dot_product", CL_MAKE_VERSION(2, 0, 0)},
    Feature{"cl_khr_local_int32_base_atomics"},
    Feature{"cl_khr_local_int32_extended_atomics"},
    Feature{"cl_khr_pci_bus_info", kOne, [](const Capabilities& device) { return device.pciAddress.has_value(); }},
    Feature{"cl_khr_spirv_no_integer_wrap_decoration"},
    Feature{"cl_khr_spirv_queries"},
    Feature{"cl_khr_subgroup_ballot"},
    Feature{"cl_khr_subgroup_extended_types"},
    Feature{"cl_khr_subgroup_non_uniform_vote"},
    Feature{"cl_khr_subgroup_rotate"},
    Feature{"cl_khr_subgroup_shuffle"},
    Feature{"cl_khr_subgroup_shuffle_relative"},
    Feature{"cl_khr_subgroups", kOne, [](const Capabilities& device) { return device.subGroupsProgressIndependently; }},
    Feature{"cl_khr_suggested_local_work_size"},
    Feature{"cl_ext_cxx_for_opencl"},
    Feature{"cl_ext_float_atomics"},
    Feature{"cl_nv_device_attribute_query", kOne, [](const Capabilities& device) { return device.cuda.has_value(); }},
    Feature{"cl_cruller_internal_kernels"},
    Feature{"cl_cruller_program_listing"},
};

constexpr std::array kLanguageFeatures{
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
};

cl_name_version named(std::string_view name, cl_version version) {
  cl_name_version entry{version, {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

/// With no device, those that every device has.
std::vector<cl_name_version> extensions(const Capabilities* device) {
  std::vector<cl_name_version> list;
  for (const Feature& feature : kExtensions) {
    if (feature.isOn == nullptr || (device != nullptr && feature.isOn(*device))) {
      list.push_back(named(feature.name, feature.version));
    }
  }
  return list;
}

}  // namespace

std::vector<cl_name_version> platformExtensions() { return extensions(nullptr); }

std::vector<cl_name_version> extensionsOf(const backend::Capabilities& device) { return extensions(&device); }

std::vector<cl_name_version> languageFeaturesOf(const backend::Capabilities& /*device*/) {
  std::vector<cl_name_version> list;
  list.reserve(kLanguageFeatures.size());
  for (const std::string_view name : kLanguageFeatures) list.push_back(named(name, CL_MAKE_VERSION(3, 0, 0)));
  return list;
}

compiler::Dialect dialectOf(const backend::Capabilities& device) {
  compiler::Dialect dialect;
  for (const auto& list : {extensionsOf(device), languageFeaturesOf(device)}) {
    for (const cl_name_version& entry : list) dialect.features.emplace_back(entry.name);
  }
  dialect.macros = {"__OPENCL_VERSION__=300", "__IMAGE_SUPPORT__=1",
                    format("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE={}", kMaxProgramVariableBytes)};
  return dialect;
}

}  // namespace cruller::core
