#include "src/core/program.hpp"

#include "src/core/features.hpp"

namespace cruller::core {

using compiler::BinaryKind;
using compiler::BuildResult;
using compiler::Step;

namespace {

/// Adds to the log what keeps a module from being an executable on this device.
void checkExecutable(const Device& device, BuildResult& result) {
  std::string errors = result.module->linkErrors;
  for (const compiler::KernelInfo& kernel : result.module->kernels) {
    if (kernel.localMemoryBytes > device.capabilities().localMemoryBytes) {
      errors += format("error: kernel '{}' declares {} bytes of local memory, but the device has {}\n", kernel.name,
                       kernel.localMemoryBytes, device.capabilities().localMemoryBytes);
    }
  }
  if (errors.empty()) return;
  result.log += errors;
  result.module = nullptr;
}

/// Programs have no names, so a build goes by its first kernel's.
void describeBuild(records::Activity& note, const Device& device, const compiler::Module& module) {
  const std::vector<compiler::KernelInfo>& kernels = module.kernels;
  if (!kernels.empty()) note.name = kernels[0].name;
  if (kernels.size() > 1) note.name += format(" and {} more", kernels.size() - 1);
  note.device = device.capabilities().name;
  note.fingerprint = std::hash<std::string_view>()(compiler::bytesOf(module.digest));
}

}  // namespace

Program::Program(Context& context, Origin origin, std::vector<Device*> devices, std::string text)
    : context_(context.ref()),
      origin_(origin),
      devices_(std::move(devices)),
      text_(std::move(text)),
      slots_(context.memoryOwners().size()) {}

bool Program::has(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Device* own) { return own->sharesHardwareWith(device); });
}

Program::Slot& Program::slotOf(const Device& device) { return slots_[context_->memoryIndexOf(device)]; }

Program::Build Program::buildFor(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return has(device) ? slotOf(device).build : Build();
}

Ref<LoadedProgram> Program::anyExecutable() {
  const std::scoped_lock lock(mutex_);
  for (const Slot& slot : slots_) {
    if (slot.build.loaded) return slot.build.loaded;
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}

std::shared_ptr<const std::string> Program::binaryFor(const Device& device) {
  const std::scoped_lock lock(mutex_);
  Slot& slot = slotOf(device);
  if (!slot.binary) {
    slot.binary =
        std::make_shared<std::string>(slot.build.module ? writeProgramBinary(*slot.build.module, slot.build.kind) : "");
  }
  return slot.binary;
}

void Program::setSpecializationConstant(uint32_t id, uint64_t value) {
  const std::scoped_lock lock(mutex_);
  constants_[id] = value;
}

void Program::setBinary(const Device& device, const compiler::ProgramBinary& binary) {
  const std::scoped_lock lock(mutex_);
  Build& build = slotOf(device).build;
  build.module = binary.contents.module;
  build.kind = binary.kind;
}

compiler::Options Program::parse(Devices devices, const std::string& options, Step step, cl_int invalid) {
  try {
    return compiler::parseOptions(options, step);
  } catch (const compiler::InvalidOptions& error) {
    // Applications look for the reason in the log. What was built before stays.
    const std::scoped_lock lock(mutex_);
    for (const Device* device : devices) slotOf(*device).build.log = format("error: {}\n", error.what());
    throw Error(invalid, error.what());
  }
}

void Program::produce(Devices listed, const std::string& options, BinaryKind kind, cl_int failure, Producer producer) {
  std::vector<Device*> devices = context_->memoryOwners();
  std::erase_if(devices, [&](const Device* owner) {
    return std::ranges::none_of(listed, [&](const Device* device) { return device->sharesHardwareWith(*owner); });
  });
  std::unique_lock lock(mutex_);
  require(kernelCount_ == 0, CL_INVALID_OPERATION, "the program cannot be built again while it has {} kernel objects",
          kernelCount_.load());
  for (const Device* device : devices) {
    require(slotOf(*device).build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building the program");
  }
  std::vector<Build> earlier;
  for (const Device* device : devices) {
    earlier.push_back(slotOf(*device).build);
    slotOf(*device).build.status = CL_BUILD_IN_PROGRESS;
  }
  lock.unlock();

  std::optional<std::string> firstFailure;
  for (size_t index = 0; index < devices.size(); ++index) {
    Device& device = *devices[index];
    BuildResult result;
    try {
      const TraceNote note = makeNote(records::Activity::Kind::Build, "program");
      const TracedWork traced(note);
      result = producer(device, earlier[index]);
      if (note && result.module) describeBuild(*note, device, *result.module);
      if (result.module && kind == BinaryKind::Executable) checkExecutable(device, result);
    } catch (...) {
      result = {nullptr, format("error: {}\n", Error::current().what())};
    }
    Build build{result.module ? CL_BUILD_SUCCESS : CL_BUILD_ERROR, options, result.log, result.module, kind, nullptr};
    if (result.module && kind == BinaryKind::Executable)
      build.loaded = std::make_shared<LoadedProgram>(device, result.module);
    if (!result.module && origin_ == Origin::Binary)
      std::tie(build.module, build.kind) = std::tie(earlier[index].module, earlier[index].kind);
    if (!result.module && !firstFailure) firstFailure = result.log;
    lock.lock();
    slotOf(device) = {std::move(build), nullptr};
    lock.unlock();
  }
  if (firstFailure) fail(failure, "the log says:\n{}", *firstFailure);
}

/// Runs the front end once for each dialect among the devices.
void Program::translate(Devices devices, const std::string& options, const compiler::Source& source, Step step) {
  const bool builds = step == Step::Build;
  compiler::Options parsed =
      parse(devices, options, step, builds ? CL_INVALID_BUILD_OPTIONS : CL_INVALID_COMPILER_OPTIONS);
  parsed.keepSource = keepsSources();
  std::unique_lock lock(mutex_);
  const compiler::SpecializationConstants constants = constants_;
  lock.unlock();
  std::vector<std::pair<compiler::Dialect, BuildResult>> results;
  produce(devices, options, builds ? BinaryKind::Executable : BinaryKind::Object,
          builds ? CL_BUILD_PROGRAM_FAILURE : CL_COMPILE_PROGRAM_FAILURE,
          [&](Device& device, const Build& before) -> BuildResult {
            if (origin_ == Origin::Binary) return {before.module, {}};
            if (origin_ == Origin::Intermediate) return translateSpirv(text_, constants, parsed);
            compiler::Dialect dialect = dialectOf(device.capabilities());
            for (const auto& [done, result] : results) {
              if (done == dialect) return result;
            }
            BuildResult result = compiler::compile(source, parsed, dialect);
            return results.emplace_back(std::move(dialect), std::move(result)).second;
          });
}

void Program::build(Devices devices, const std::string& options) {
  translate(devices, options, {text_, {}}, Step::Build);
}

void Program::compile(Devices devices, const std::string& options, std::vector<compiler::Header> headers) {
  translate(devices, options, {text_, std::move(headers)}, Step::Compile);
}

void Program::link(Devices devices, const std::string& options, std::span<Program* const> inputs) {
  const bool makesLibrary = parse(devices, options, Step::Link, CL_INVALID_LINKER_OPTIONS).createLibrary;
  produce(devices, options, makesLibrary ? BinaryKind::Library : BinaryKind::Executable, CL_LINK_PROGRAM_FAILURE,
          [&](Device& device, const Build& /*before*/) {
            std::vector<std::shared_ptr<const compiler::Module>> modules;
            for (Program* input : inputs) modules.push_back(input->buildFor(device).module);
            require(std::ranges::count(modules, nullptr) == 0, CL_INVALID_OPERATION,
                    "an input was rebuilt during the link");
            return compiler::link(modules);
          });
}

}  // namespace cruller::core
