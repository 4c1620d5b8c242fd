#include "backend/compiler/compiler_thread.hpp"
#include "backend/compiler/spirv/binary.hpp"
#include "src/api/info.hpp"

using namespace cruller;
using namespace cruller::api;
using compiler::BinaryKind;

namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

std::vector<Device*> allDevices(const Context& context) {
  std::vector<Device*> devices;
  for (const Ref<Device>& device : context.devices()) devices.push_back(device.get());
  return devices;
}

/// The listed devices, each once, or all the candidates if none is listed.
std::vector<Device*> chooseDevices(const std::vector<Device*>& candidates, cl_uint count, const cl_device_id* list) {
  std::vector<Device*> chosen;
  for (Device* device : getAll(listOf(list, count, "devices"))) {
    const auto isRelated = [&](const Device* candidate) { return candidate->sharesHardwareWith(*device); };
    require(std::ranges::any_of(candidates, isRelated), CL_INVALID_DEVICE,
            "a listed device is not one of the program's");
    if (std::ranges::count(chosen, device) == 0) chosen.push_back(device);
  }
  return chosen.empty() ? candidates : chosen;
}

void checkCallback(Notify notify, const void* userData) {
  require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE, "there is user data but no callback");
}

/// Builds are done when the call returns. The callback hears of one that ran, whether or not it succeeded.
void runAndNotify(Program& program, Notify notify, void* userData, FunctionRef<void()> step) {
  const Ref<Program> held = program.ref();
  try {
    step();
  } catch (const Error& error) {
    const cl_int code = error.code();
    if (notify != nullptr &&
        (code == CL_BUILD_PROGRAM_FAILURE || code == CL_COMPILE_PROGRAM_FAILURE || code == CL_LINK_PROGRAM_FAILURE)) {
      notify(&program, userData);
    }
    throw;
  }
  if (notify != nullptr) notify(&program, userData);
}

std::string textOf(const char* options) { return options != nullptr ? options : ""; }

/// The devices for which every input has been compiled. A device for which only some have is an error.
std::vector<Device*> linkableDevices(const std::vector<Device*>& devices, const std::vector<Program*>& inputs) {
  std::vector<Device*> linkable;
  for (Device* device : devices) {
    const size_t ready = std::ranges::count_if(inputs, [&](Program* input) {
      const Program::Build build = input->buildFor(*device);
      return build.module && build.kind != BinaryKind::Executable;
    });
    require(ready == 0 || ready == inputs.size(), CL_INVALID_OPERATION,
            "only some inputs are compiled objects or libraries for {}", device->capabilities().name);
    if (ready != 0) linkable.push_back(device);
  }
  require(!linkable.empty(), CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries");
  return linkable;
}

/// Validates the module, which may recurse as deep as it nests.
std::map<uint32_t, size_t> specializationSizes(std::string_view spirv) {
  std::map<uint32_t, size_t> sizes;
  try {
    compiler::runOnCompilerThread([&] { sizes = compiler::spirv::specializationSizes(compiler::spirv::parse(spirv)); });
  } catch (const compiler::CompileError& error) {
    throw Error(CL_INVALID_VALUE, error.what());
  }
  return sizes;
}

void writeBinaries(Program& program, const Info& info) {
  auto* const* places =
      static_cast<unsigned char* const*>(info.reserve(program.devices().size() * sizeof(unsigned char*)));
  for (size_t index = 0; places != nullptr && index < program.devices().size(); ++index) {
    if (places[index] != nullptr) std::ranges::copy(*program.binaryFor(*program.devices()[index]), places[index]);
  }
}

cl_program_binary_type binaryType(const Program::Build& build) {
  if (!build.module) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (build.kind == BinaryKind::Object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return build.kind == BinaryKind::Library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errorCode) {
  return create(context, errorCode, [&] {
    Context& owner = get(context);
    require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there is no source");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      const char* text = &notNull(strings[index], "a source string");
      // Lengths often count the terminator, and each string may be a file of its own.
      const size_t length = lengths != nullptr && lengths[index] != 0 ? lengths[index] : std::strlen(text);
      std::string_view part(text, length);
      require(!part.starts_with("\xFF\xFE") && !part.starts_with("\xFE\xFF"), CL_INVALID_VALUE,
              "the source is UTF-16; save it as UTF-8");
      part = part.substr(0, part.find_last_not_of('\0') + 1);
      source += withoutByteOrderMark(part);
    }
    return std::make_shared<Program>(owner, Program::Origin::Source, allDevices(owner), std::move(source))->retain();
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* list, const size_t* lengths,
                                     const unsigned char** binaries, cl_int* statuses, cl_int* errorCode) {
  return create(context, errorCode, [&] {
    Context& owner = get(context);
    require(count > 0 && list != nullptr && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE,
            "the devices, the lengths or the binaries are missing");
    const auto program =
        std::make_shared<Program>(owner, Program::Origin::Binary, chooseDevices(allDevices(owner), count, list));
    std::optional<Error> firstProblem;
    for (cl_uint index = 0; index < count; ++index) {
      const bool isGiven = lengths[index] != 0 && binaries[index] != nullptr;
      compiler::ProgramBinary binary;
      if (isGiven)
        binary = compiler::readProgramBinary({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
      const cl_int status = binary.contents.module ? CL_SUCCESS : isGiven ? CL_INVALID_BINARY : CL_INVALID_VALUE;
      if (statuses != nullptr) statuses[index] = status;
      if (status != CL_SUCCESS && !firstProblem)
        firstProblem.emplace(
            status, format("binary {} cannot be used: {}", index, isGiven ? binary.contents.log : "it is empty"));
      program->setBinary(get(list[index]), binary);
    }
    if (firstProblem) throw Error(*firstProblem);
    return program->retain();
  });
}

cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t bytes, cl_int* errorCode) {
  return create(context, errorCode, [&] {
    Context& owner = get(context);
    require(il != nullptr && bytes != 0, CL_INVALID_VALUE, "there is no module");
    std::string spirv(static_cast<const char*>(il), bytes);
    specializationSizes(spirv);
    return std::make_shared<Program>(owner, Program::Origin::Intermediate, allDevices(owner), std::move(spirv))
        ->retain();
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t bytes, const void* value) {
  return run(handle, [&] {
    Program& program = get(handle);
    require(program.origin() == Program::Origin::Intermediate, CL_INVALID_PROGRAM,
            "the program was not made from SPIR-V");
    const std::map<uint32_t, size_t> sizes = specializationSizes(program.text());
    require(sizes.contains(id), CL_INVALID_SPEC_ID, "the module has no specialisation constant {}", id);
    uint64_t bits = 0;
    require(value != nullptr && bytes == sizes.at(id) && bytes <= sizeof bits, CL_INVALID_VALUE,
            "constant {} takes a value of {} bytes", id, sizes.at(id));
    std::memcpy(&bits, value, bytes);
    program.setSpecializationConstant(id, bits);
  });
}

cl_int clRetainProgram(cl_program program) { return retain(program); }
cl_int clReleaseProgram(cl_program program) { return release(program); }

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* list, const char* options, Notify notify,
                      void* userData) {
  return run(handle, [&] {
    Program& program = get(handle);
    const std::vector<Device*> devices = chooseDevices(program.devices(), count, list);
    checkCallback(notify, userData);
    require(program.origin() != Program::Origin::Link, CL_INVALID_OPERATION,
            "a program that clLinkProgram made cannot be built");
    runAndNotify(program, notify, userData, [&] { program.build(devices, textOf(options)); });
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* list, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames, Notify notify,
                        void* userData) {
  return run(handle, [&] {
    Program& program = get(handle);
    const std::vector<Device*> devices = chooseDevices(program.devices(), count, list);
    checkCallback(notify, userData);
    const std::span names = listOf(headerNames, headerCount, "header names");
    std::vector<compiler::Header> headers;
    for (const Program* header : getAll(listOf(headerPrograms, headerCount, "headers"))) {
      require(header->origin() == Program::Origin::Source, CL_INVALID_OPERATION, "a header has no source");
      headers.push_back({&notNull(names[headers.size()], "a header's name"), header->text()});
    }
    require(program.origin() == Program::Origin::Source || program.origin() == Program::Origin::Intermediate,
            CL_INVALID_OPERATION, "the program has nothing to compile");
    runAndNotify(program, notify, userData, [&] { program.compile(devices, textOf(options), headers); });
  });
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* list, const char* options,
                         cl_uint inputCount, const cl_program* inputList, Notify notify, void* userData,
                         cl_int* errorCode) {
  cl_program linked = nullptr;
  const cl_int code = run(context, [&] {
    Context& owner = get(context);
    const std::vector<Device*> devices = chooseDevices(allDevices(owner), count, list);
    checkCallback(notify, userData);
    require(inputCount > 0 && inputList != nullptr, CL_INVALID_VALUE, "there is nothing to link");
    const std::vector<Program*> inputs = getAll(std::span(inputList, inputCount));
    const std::vector<Device*> linkable = linkableDevices(devices, inputs);
    linked = std::make_shared<Program>(owner, Program::Origin::Link, devices)->retain();
    runAndNotify(get(linked), notify, userData, [&] { get(linked).link(linkable, textOf(options), inputs); });
  });
  if (errorCode != nullptr) *errorCode = code;
  // A link that fails still gives a program, for its log.
  if (linked != nullptr && code != CL_SUCCESS && code != CL_LINK_PROGRAM_FAILURE)
    release(std::exchange(linked, nullptr));
  return linked;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info query, size_t capacity, void* answer, size_t* size) {
  return run(handle, [&] {
    Program& program = get(handle);
    const Info info(capacity, answer, size);
    const auto textIf = [&](Program::Origin origin) {
      return program.origin() == origin ? program.text() : std::string();
    };
    switch (query) {
      case CL_PROGRAM_REFERENCE_COUNT: return info.value<cl_uint>(program.applicationCount());
      case CL_PROGRAM_CONTEXT: return info.value<cl_context>(&program.context());
      case CL_PROGRAM_NUM_DEVICES: return info.value<cl_uint>(program.devices().size());
      case CL_PROGRAM_DEVICES: return info.list(handlesOf(program.devices()));
      case CL_PROGRAM_SOURCE: return info.text(textIf(Program::Origin::Source));
      case CL_PROGRAM_IL: return info.list(textIf(Program::Origin::Intermediate));
      case CL_PROGRAM_BINARIES: return writeBinaries(program, info);
      case CL_PROGRAM_BINARY_SIZES: {
        std::vector<size_t> sizes;
        for (const Device* device : program.devices()) sizes.push_back(program.binaryFor(*device)->size());
        return info.list(sizes);
      }
      case CL_PROGRAM_NUM_KERNELS: return info.value<size_t>(program.anyExecutable()->module().kernels.size());
      case CL_PROGRAM_KERNEL_NAMES: {
        const Ref<LoadedProgram> executable = program.anyExecutable();
        std::vector<std::string_view> names;
        for (const compiler::KernelInfo& kernel : executable->module().kernels) names.push_back(kernel.name);
        return info.text(join(names, ";"));
      }
      case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return info.flag(false);
      default: Info::unknown(query);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info query, size_t capacity,
                             void* answer, size_t* size) {
  return run(handle, [&] {
    Program& program = get(handle);
    const Program::Build build = program.buildFor(*chooseDevices(allDevices(program.context()), 1, &device).front());
    const Info info(capacity, answer, size);
    switch (query) {
      case CL_PROGRAM_BUILD_STATUS: return info.value<cl_build_status>(build.status);
      case CL_PROGRAM_BUILD_OPTIONS: return info.text(build.options);
      case CL_PROGRAM_BUILD_LOG: return info.text(build.log);
      case CL_PROGRAM_BINARY_TYPE: return info.value<cl_program_binary_type>(binaryType(build));
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return info.value<size_t>(build.module ? build.module->variableBytes : 0);
      default: Info::unknown(query);
    }
  });
}
