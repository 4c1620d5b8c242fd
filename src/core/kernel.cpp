#include "src/core/kernel.hpp"

#include <bit>

#include "src/core/capturing.hpp"
#include "src/core/checking.hpp"
#include "src/core/printf_launch.hpp"

namespace cruller::core {

using compiler::ArgumentInfo;
using compiler::KernelInfo;
using compiler::Specialization;

namespace {

bool haveSameParameters(const KernelInfo& a, const KernelInfo& b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const ArgumentInfo& x, const ArgumentInfo& y) {
    return std::tie(x.kind, x.image, x.offset, x.bytes) == std::tie(y.kind, y.image, y.offset, y.bytes);
  });
}

/// Where the next local argument goes. It is aligned for the widest type that could fit in it.
uint64_t placeLocal(uint64_t used, uint64_t bytes) {
  const uint64_t alignment =
      std::min<uint64_t>(std::bit_floor(std::max<uint64_t>(bytes, 1)), compiler::kBlockAlignment);
  return (Saturating(divideUp(used, alignment)) * alignment).value();
}

TraceNote noteLaunch(const Device& device, const KernelInfo& kernel, const Range& range, std::string_view remark) {
  TraceNote note = makeNote(records::Activity::Kind::Kernel, kernel.name);
  note->detail = remark;
  note->global = range.global;
  note->local = range.local;
  // A device that vectorises cuts the range as it likes, if the kernel cannot tell.
  if (range.isLocalSizeGiven && (kernel.observesGroups || device.capabilities().nativeVectorBytes == 0)) {
    note->computeUnits = device.computeUnits();
    note->groupSizeMultiple = device.capabilities().groupSizeMultiple;
  }
  return note;
}

}  // namespace

/// Turns a kernel's arguments into what one launch on one device needs.
class Kernel::Binder {
 public:
  Binder(const Kernel& kernel, const KernelInfo& info, Device& device)
      : block(kernel.values_), localBytes(info.localMemoryBytes), kernel_(kernel), info_(info), device_(device) {
    facts.disjointArguments = facts.narrowOffsets = !kernel.followsPointers_;
    // Where work-items walk memory on their own, alignment gains nothing and would only cost more variants.
    facts.alignedArguments = device.capabilities().coalescesAccesses;
    uses.reserve(info.arguments.size());
    for (size_t index = 0; index < info.arguments.size(); ++index) bind(index);
  }

  compiler::ArgumentBlock block;
  Specialization facts;
  MemoryUses uses;
  uint64_t localBytes;

 private:
  void bind(size_t index) {
    const ArgumentInfo& parameter = info_.arguments[index];
    const Argument& argument = kernel_.arguments_[index];
    require(argument.isSet, CL_INVALID_KERNEL_ARGS, "argument {} ('{}') of kernel '{}' has not been set", index,
            parameter.name, info_.name);
    if (argument.isMemoryObject) {
      Ref<Memory> memory = argument.memory.lock();
      require(memory != nullptr, CL_INVALID_KERNEL_ARGS, "argument {} ('{}') of kernel '{}' has been released", index,
              parameter.name, info_.name);
      bindMemory(parameter, std::move(memory));
    } else if (parameter.kind == ArgumentInfo::Kind::Local) {
      const uint64_t offset = placeLocal(localBytes, argument.number);
      localBytes = (Saturating(offset) + argument.number).value();
      block.set(parameter, &offset);
    } else if (parameter.kind == ArgumentInfo::Kind::Sampler) {
      facts.imageConstants.push_back(argument.number);
    } else if (parameter.kind != ArgumentInfo::Kind::Value) {
      setPointer(parameter, argument.number);
      // The host, or pointers inside it, may reach shared memory at any time.
      if (argument.number != 0) facts.disjointArguments = facts.narrowOffsets = false;
    }
  }

  void setPointer(const ArgumentInfo& parameter, backend::Address address) {
    block.set(parameter, &address);
    facts.alignedArguments &= address % Specialization::kAlignment == 0;
  }

  void bindMemory(const ArgumentInfo& parameter, Ref<Memory> memory) {
    const backend::Address address = memory->addressOn(device_);
    if (const ImageLayout* image = memory->image()) {
      const uint32_t format =
          (image->format.image_channel_order << abi::kImageOrderShift) | image->format.image_channel_data_type;
      const abi::ImageDescriptor descriptor{address,
                                            image->rowPitch,
                                            image->slicePitch,
                                            static_cast<int>(image->size[0]),
                                            static_cast<int>(image->size[1]),
                                            static_cast<int>(image->size[2]),
                                            static_cast<int>(format)};
      block.set(parameter, &descriptor);
      facts.imageConstants.push_back(format);
    } else {
      setPointer(parameter, address);
    }
    facts.narrowOffsets &= memory->bytes() < Specialization::kNarrowLimit;
    // By address, since two buffers may wrap the same host memory.
    for (const MemoryUse& other : uses) {
      const backend::Address start = other.memory->addressOn(device_);
      facts.disjointArguments &= address + memory->bytes() <= start || start + other.memory->bytes() <= address;
    }
    const bool writes = parameter.kind != ArgumentInfo::Kind::Constant &&
                        parameter.access != ArgumentInfo::Access::ReadOnly && (memory->flags() & CL_MEM_READ_ONLY) == 0;
    const uint64_t begin = memory->offset();
    const uint64_t end = begin + memory->bytes();
    uses.push_back({std::move(memory), &device_, begin, end, writes});
  }

  const Kernel& kernel_;
  const KernelInfo& info_;
  Device& device_;
};

std::vector<Kernel::DeviceBuild> Kernel::findBuilds(Program& program, std::string_view name) {
  program.anyExecutable();
  std::vector<DeviceBuild> builds;
  bool isMissing = false;
  for (Device* device : program.context().memoryOwners()) {
    Ref<LoadedProgram> loaded = program.buildFor(*device).loaded;
    if (!loaded) continue;
    const std::vector<KernelInfo>& kernels = loaded->module().kernels;
    const auto info = std::ranges::find(kernels, name, &KernelInfo::name);
    isMissing |= info == kernels.end();
    if (info != kernels.end()) builds.push_back({device, loaded, &*info, &loaded->kernel(*info)});
  }
  require(!builds.empty(), CL_INVALID_KERNEL_NAME, "the program has no kernel named '{}'", name);
  const bool allAgree = std::ranges::all_of(
      builds, [&](const DeviceBuild& build) { return haveSameParameters(*build.info, *builds.front().info); });
  require(allAgree && !isMissing, CL_INVALID_KERNEL_DEFINITION, "kernel '{}' is not the same on every device", name);
  return builds;
}

Kernel::Kernel(Program& program, std::string_view name)
    : program_(program.ref()),
      builds_(findBuilds(program, name)),
      values_(info()),
      arguments_(info().arguments.size()) {
  program.addKernel();
}

Kernel::Kernel(const Kernel* original)
    : program_(original->program_),
      builds_(original->builds_),
      values_(original->values_),
      arguments_(original->arguments_),
      followsPointers_(original->followsPointers_) {
  program_->addKernel();
}

bool Kernel::runsOn(const Device& device) const {
  return std::ranges::any_of(builds_,
                             [&](const DeviceBuild& build) { return build.device->sharesHardwareWith(device); });
}

const Kernel::DeviceBuild& Kernel::buildOn(const Device& device) const {
  const auto build =
      std::ranges::find_if(builds_, [&](const DeviceBuild& each) { return each.device->sharesHardwareWith(device); });
  require(build != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE, "kernel '{}' has not been built for {}", info().name,
          device.capabilities().name);
  return *build;
}

void Kernel::setValue(size_t index, const void* value) {
  values_.set(info().arguments[index], value);
  arguments_[index].isSet = true;
}

uint64_t Kernel::localMemoryBytes(const Device& device) const {
  const KernelInfo& kernel = infoOn(device);
  uint64_t bytes = kernel.localMemoryBytes;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const uint64_t more = arguments_[index].number;
    if (kernel.arguments[index].kind == ArgumentInfo::Kind::Local)
      bytes = (Saturating(placeLocal(bytes, more)) + more).value();
  }
  return bytes;
}

BoundLaunch Kernel::describeLaunch(Device& device, const Range& range) const {
  const DeviceBuild& build = buildOn(device);
  BoundLaunch launch{context(),        device, build.program, *build.info, range, localMemoryBytes(device),
                     followsPointers_, {}};
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const ArgumentInfo::Kind kind = build.info->arguments[index].kind;
    BoundLaunch::Argument argument{arguments_[index].memory.lock(), arguments_[index].number};
    if (argument.memory) {
      argument.start = argument.number = argument.memory->addressOn(device);
      argument.bytes = argument.memory->bytes();
    } else if (kind == ArgumentInfo::Kind::Global || kind == ArgumentInfo::Kind::Constant) {
      BlockPool::Lease block = context().sharedMemory().find(std::bit_cast<const void*>(argument.number));
      // It may point just past the end.
      if (!block) block = context().sharedMemory().find(std::bit_cast<const void*>(argument.number - 1));
      if (block) std::tie(argument.start, argument.bytes) = std::tie(block->address, block->bytes);
    }
    launch.arguments.push_back(std::move(argument));
  }
  return launch;
}

std::unique_ptr<Operation> Kernel::prepareLaunch(Device& device, const Range& range) {
  const DeviceBuild& build = buildOn(device);
  Binder bound(*this, *build.info, device);
  require(bound.localBytes <= device.capabilities().localMemoryBytes, CL_OUT_OF_RESOURCES,
          "kernel '{}' needs {} bytes of local memory, but the device has {}", build.info->name, bound.localBytes,
          device.capabilities().localMemoryBytes);
  if (volume(range.global) == 0) return makeMarker(device);

  bound.facts.narrowOffsets &= build.program->module().variableBytes < Specialization::kNarrowLimit;
  bound.facts.narrowIds = true;
  for (size_t axis = 0; axis < 3; ++axis)
    bound.facts.narrowIds &= range.offset[axis] + range.global[axis] < Specialization::kNarrowLimit;
  KernelLaunch launch(device, *build.code, bound.facts, std::move(bound.block), range, bound.localBytes);
  launch.header().programVariables = build.program->variables();
  const backend::Executable& code = launch.executable();
  Ref<FaultLog> faults = checkTool.isOn() ? setBounds(launch, describeLaunch(device, range)) : nullptr;

  const Operation::Placement placement = Operation::placeOn(device, launch.isBrief());
  std::unique_ptr<Operation> operation =
      build.info->usesPrintf ? makePrintfLaunch(device, std::move(launch))
                             : makeOperation(placement, [ready = std::move(launch)](backend::Stream& stream) mutable {
                                 ready.issue(stream);
                               });
  if (faults) operation = withFaultCollection(std::move(operation), std::move(faults));
  if (captureTool.isOn()) operation = withCapture(std::move(operation), describeLaunch(device, range), values_);
  if (traceTool.isOn()) operation->note = noteLaunch(device, *build.info, range, code.remark());
  operation->uses = std::move(bound.uses);
  operation->keepAlive = build.program;
  return operation;
}

}  // namespace cruller::core
