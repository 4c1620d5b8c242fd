// cl_cruller_program_listing.

#include "backend/listing.hpp"
#include "src/api/entry.hpp"
#include "src/api/extensions.hpp"

namespace cruller::api {

cl_int clListProgramCRULLER(cl_program handle, const char* kernelName, cl_uint form, cl_uint computeCapability,
                            void(CL_CALLBACK* receive)(const char*, void*), void* userData) {
  return run(handle, [&] {
    const Ref<LoadedProgram> executable = get(handle).anyExecutable();
    const compiler::Module& module = executable->module();
    notNull(receive, "the callback");
    require(form <= CL_LISTING_ASSEMBLY_CRULLER, CL_INVALID_VALUE, "{} is not a form of listing", form);
    require(form != CL_LISTING_PTX_CRULLER || computeCapability >= 60, CL_INVALID_VALUE,
            "the compute capability must be at least 60, not {}", computeCapability);
    const auto isWanted = [&](const compiler::KernelInfo& kernel) {
      return kernelName == nullptr || kernel.name == kernelName;
    };
    if (kernelName != nullptr) {
      require(std::ranges::any_of(module.kernels, isWanted), CL_INVALID_KERNEL_NAME,
              "the program has no kernel named '{}'", kernelName);
    }
    std::string text = form == CL_LISTING_IR_CRULLER ? backend::listIr(module) : "";
    for (const compiler::KernelInfo& kernel : module.kernels) {
      if (isWanted(kernel) && form == CL_LISTING_PTX_CRULLER)
        text += format("// kernel {}\n{}", kernel.name, backend::listPtx(module, kernel, computeCapability));
      if (isWanted(kernel) && form == CL_LISTING_ASSEMBLY_CRULLER)
        text += format("# kernel {}\n{}", kernel.name, backend::listAssembly(module, kernel));
    }
    receive(text.c_str(), userData);
  });
}

}  // namespace cruller::api
