// Making kernels, and setting their arguments.

#include <cstring>

#include "src/api/entry.hpp"

using namespace cruller;
using namespace cruller::api;
using compiler::ArgumentInfo;
using compiler::ImageKind;
using Kind = ArgumentInfo::Kind;

namespace {

const ArgumentInfo& parameterOf(const Kernel& kernel, cl_uint index) {
  const compiler::KernelInfo& info = kernel.info();
  require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "kernel '{}' has {} arguments, so {} is not one",
          info.name, info.arguments.size(), index);
  return info.arguments[index];
}

ImageKind kindOf(const Memory& memory) {
  switch (memory.description().type) {
    case CL_MEM_OBJECT_IMAGE1D: return ImageKind::Line;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return ImageKind::LineBuffer;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return ImageKind::LineArray;
    case CL_MEM_OBJECT_IMAGE2D: return ImageKind::Plane;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return ImageKind::PlaneArray;
    case CL_MEM_OBJECT_IMAGE3D: return ImageKind::Volume;
    default: return ImageKind::None;
  }
}

Kernel::Argument memoryArgument(const Kernel& kernel, const ArgumentInfo& parameter, cl_mem handle) {
  Memory& memory = get(handle);
  require(&memory.context() == &kernel.context(), CL_INVALID_MEM_OBJECT,
          "the memory object belongs to another context");
  require(kindOf(memory) == parameter.image, CL_INVALID_MEM_OBJECT,
          "the memory object does not suit argument '{}' of type {}", parameter.name, parameter.typeName);
  const bool isRefused =
      (parameter.access == ArgumentInfo::Access::ReadOnly && (memory.flags() & CL_MEM_WRITE_ONLY) != 0) ||
      (parameter.access == ArgumentInfo::Access::WriteOnly && (memory.flags() & CL_MEM_READ_ONLY) != 0);
  require(!isRefused, CL_INVALID_ARG_VALUE, "the image's flags forbid the access that argument '{}' declares",
          parameter.name);
  return {true, true, memory.ref(), 0};
}

void setArgument(Kernel& kernel, cl_uint index, size_t bytes, const void* value) {
  const ArgumentInfo& parameter = parameterOf(kernel, index);
  if (parameter.kind == Kind::Local) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "argument '{}' is local memory, which takes a size but no value",
            parameter.name);
    require(bytes != 0, CL_INVALID_ARG_SIZE, "argument '{}' cannot have zero bytes of local memory", parameter.name);
    kernel.setArgument(index, {true, false, {}, bytes});
    return;
  }
  const bool isPointer = parameter.kind == Kind::Global || parameter.kind == Kind::Constant;
  const size_t expected = parameter.kind == Kind::Value ? parameter.bytes : sizeof(void*);
  require(value != nullptr || isPointer || parameter.kind == Kind::Sampler, CL_INVALID_ARG_VALUE,
          "the value for argument '{}' is null", parameter.name);
  require(bytes == expected, CL_INVALID_ARG_SIZE, "argument '{}' of type {} takes {} bytes, not {}", parameter.name,
          parameter.typeName, expected, bytes);
  if (parameter.kind == Kind::Value) {
    kernel.setValue(index, value);
    return;
  }
  void* handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
  if (parameter.kind == Kind::Sampler) {
    kernel.setArgument(index, {true, false, {}, get(static_cast<cl_sampler>(handle)).bits()});
  } else if (isPointer && handle == nullptr) {
    kernel.setArgument(index, {true, false, {}, 0});
  } else {
    kernel.setArgument(index, memoryArgument(kernel, parameter, static_cast<cl_mem>(handle)));
  }
}

}  // namespace

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* errorCode) {
  return create(program, errorCode, [&] {
    Program& owner = get(program);
    return std::make_shared<Kernel>(owner, &notNull(name, "the kernel's name"))->retain();
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return run(program, [&] {
    const Ref<LoadedProgram> executable = get(program).anyExecutable();
    const std::vector<compiler::KernelInfo>& all = executable->module().kernels;
    if (kernels != nullptr) {
      require(capacity >= all.size(), CL_INVALID_VALUE, "the program has {} kernels, but there is room for {}",
              all.size(), capacity);
      std::vector<Ref<Kernel>> made;
      made.reserve(all.size());
      for (const compiler::KernelInfo& kernel : all)
        made.push_back(std::make_shared<Kernel>(get(program), kernel.name));
      std::ranges::transform(made, kernels, &Kernel::retain);
    }
    if (count != nullptr) *count = all.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* errorCode) {
  return create(kernel, errorCode, [&] { return std::make_shared<Kernel>(&get(kernel))->retain(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return release(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  return run(kernel, [&] { setArgument(get(kernel), index, bytes, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return run(kernel, [&] {
    const ArgumentInfo& parameter = parameterOf(get(kernel), index);
    require(parameter.kind == Kind::Global || parameter.kind == Kind::Constant, CL_INVALID_ARG_VALUE,
            "argument '{}' is not a global or constant pointer", parameter.name);
    get(kernel).setArgument(index, {true, false, {}, reinterpret_cast<uint64_t>(pointer)});
  });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t bytes, const void* value) {
  return run(handle, [&] {
    Kernel& kernel = get(handle);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      require(bytes % sizeof(void*) == 0 && (value != nullptr || bytes == 0), CL_INVALID_VALUE,
              "the value is not a list of pointers");
      kernel.setFollowsPointers();
      return;
    }
    require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value != nullptr && bytes == sizeof(cl_bool),
            CL_INVALID_VALUE, "{:#x} is not a setting, or its value has the wrong size", name);
    require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION,
            "no device has fine-grained system SVM");
  });
}
