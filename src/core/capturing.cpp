#include "src/core/capturing.hpp"

#include <filesystem>
#include <numeric>
#include <set>

#include "backend/compiler/kept_source.hpp"
#include "backend/compiler/program_binary.hpp"
#include "records/capture.hpp"
#include "src/core/transfers.hpp"
#include "support/settings.hpp"
#include "support/whole_file.hpp"

namespace cruller::core {
namespace {

using compiler::ArgumentInfo;
using records::Capture;

const std::string kWantedKernel(settings::kCaptureKernel.text());
const uint64_t kWantedLaunch = settings::kCaptureLaunch.number().value_or(1);

/// Which launch is the wanted one, in a process.
class Selection {
 public:
  /// Whether a launch that is being enqueued could be.
  bool mayWant(const std::string& kernel) {
    const std::scoped_lock lock(mutex_);
    if (seen_.insert(kernel).second) captureTool.write(records::KernelSeen{kernel});
    return kernel == kWantedKernel && launches_ < kWantedLaunch;
  }

  /// Counts a launch as it starts. Of several processes that come to the wanted one, the first has it.
  bool claim() {
    return ++launches_ == kWantedLaunch && std::filesystem::create_directory(captureTool.folder() + "/launch.claimed");
  }

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
  std::atomic<uint64_t> launches_ = 0;
};

Selection& selection() {
  static PerProcess<Selection> instance;
  return instance.get();
}

std::vector<Capture::Unit> unitsOf(const compiler::Module& module) {
  std::vector<Capture::Unit> units;
  for (compiler::KeptSource& source : compiler::keptSources(module)) {
    units.push_back({source.isSpirv ? Capture::Unit::Kind::Spirv : Capture::Unit::Kind::Source,
                     std::move(source.text),
                     source.options,
                     {}});
    for (const auto [id, value] : source.constants) units.back().constants.push_back({id, value});
  }
  if (!units.empty()) return units;
  compiler::Module withoutCode;
  withoutCode.bitcode = module.bitcode;
  return {{Capture::Unit::Kind::Binary, writeProgramBinary(withoutCode, compiler::BinaryKind::Executable), {}, {}}};
}

Capture::Sampler samplerOf(uint32_t bits) {
  const uint32_t addressing = (bits & ~(abi::kSamplerNearest | abi::kSamplerLinear)) >> abi::kSamplerAddressShift;
  return {(bits & abi::kSamplerNormalized) != 0, CL_ADDRESS_NONE + addressing,
          (bits & abi::kSamplerLinear) != 0 ? cl_filter_mode{CL_FILTER_LINEAR} : cl_filter_mode{CL_FILTER_NEAREST}};
}

/// Makes the capture of one launch. The device must be idle as far as the launch's memory goes.
class Recorder {
 public:
  Recorder(const BoundLaunch& bound, const compiler::ArgumentBlock& values) : bound_(bound) {
    const Range& range = bound.range;
    const auto extents = [&](const Size3& size) { return std::vector(size.begin(), size.begin() + range.dimensions); };
    capture_.kernel = bound.kernel.name;
    capture_.device = bound.device.capabilities().name;
    capture_.globalOffset = extents(range.offset);
    capture_.globalSize = extents(range.global);
    if (range.isLocalSizeGiven || bound.kernel.observesGroups || bound.kernel.requiredGroupSize[0] != 0)
      capture_.localSize = extents(range.local);
    capture_.units = unitsOf(bound.program->module());
    capture_.usesProgramVariables = bound.program->module().variableBytes != 0;
    capture_.followsPointers = bound.followsPointers;
    for (size_t index = 0; index < bound.arguments.size(); ++index)
      capture_.arguments.push_back(describe(bound.kernel.arguments[index], bound.arguments[index], values));
    placeMemoryArguments();
  }

  /// The file is whole at each step, since a launch worth capturing may well crash or hang.
  void saveBefore() {
    for (size_t index = 0; index < places_.size(); ++index) capture_.memories[index].before = read(places_[index]);
    save();
  }
  void saveAfter() {
    for (size_t index = 0; index < places_.size(); ++index) capture_.memories[index].after = read(places_[index]);
    save();
  }

 private:
  /// Where one of the capture's memories is on the device.
  struct Place {
    backend::Address start;
    uint64_t bytes;
    Memory* image;
  };

  static Capture::Argument describe(const ArgumentInfo& parameter, const BoundLaunch::Argument& bound,
                                    const compiler::ArgumentBlock& values) {
    using Kind = Capture::Argument::Kind;
    Capture::Argument argument;
    argument.name = parameter.name;
    argument.type = parameter.baseTypeName.empty() ? parameter.typeName : parameter.baseTypeName;
    if (parameter.kind == ArgumentInfo::Kind::Value) {
      argument.value.assign(reinterpret_cast<const char*>(&values.bytes()[parameter.offset]), parameter.bytes);
    } else if (parameter.kind == ArgumentInfo::Kind::Local) {
      argument.kind = Kind::Local;
      argument.bytes = bound.number;
    } else if (parameter.kind == ArgumentInfo::Kind::Sampler) {
      argument.kind = Kind::Sampler;
      argument.sampler = samplerOf(bound.number);
    } else {
      require(bound.bytes != 0 || bound.number == 0, CL_INVALID_KERNEL_ARGS,
              "argument '{}' points at memory that is not OpenCL's", parameter.name);
      argument.kind = bound.bytes != 0 ? Kind::Memory : Kind::Null;
    }
    return argument;
  }

  /// Goes through the arguments by address, so that those which overlap end up in one memory.
  void placeMemoryArguments() {
    const auto imageOf = [&](size_t index) {
      Memory* memory = bound_.arguments[index].memory.get();
      return memory != nullptr && memory->image() != nullptr ? memory : nullptr;
    };
    std::vector<size_t> order(bound_.arguments.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order,
                  [&](size_t index) { return capture_.arguments[index].kind != Capture::Argument::Kind::Memory; });
    std::ranges::sort(order, {},
                      [&](size_t index) { return std::pair(imageOf(index), bound_.arguments[index].start); });

    for (const size_t index : order) {
      const BoundLaunch::Argument& bound = bound_.arguments[index];
      Memory* image = imageOf(index);
      if (places_.empty() || image != places_.back().image ||
          bound.start >= places_.back().start + places_.back().bytes)
        addMemory(bound.start, image);
      Place& place = places_.back();
      const uint64_t end = bound.start - place.start + (image ? image->image()->extent().bytes() : bound.bytes);
      place.bytes = std::max(place.bytes, end);
      capture_.memories.back().isShared |= !bound.memory;
      Capture::Argument& argument = capture_.arguments[index];
      argument.memory = places_.size() - 1;
      argument.offset = bound.number - place.start;
      argument.bytes = end - argument.offset;
    }
  }

  void addMemory(backend::Address start, Memory* image) {
    places_.push_back({start, 0, image});
    Capture::Memory& memory = capture_.memories.emplace_back();
    if (image == nullptr) return;
    const ImageLayout& layout = *image->image();
    memory.image = {image->description().type, layout.format.image_channel_order, layout.format.image_channel_data_type,
                    static_cast<uint32_t>(layout.pixelBytes), layout.size};
  }

  [[nodiscard]] std::string read(const Place& place) const {
    std::string bytes(place.bytes, 0);
    const transfer::Extent extent = place.image ? place.image->image()->extent() : transfer::Extent{place.bytes};
    const transfer::Surface source =
        place.image ? place.image->box().on(bound_.device) : transfer::Surface{place.start};
    const transfer::Copy copy{transfer::Surface::packed(reinterpret_cast<uint64_t>(bytes.data()), extent), source,
                              extent};
    runNow(bound_.device, *makeHostTransfer(bound_.context, bound_.device, {copy, false}));
    return bytes;
  }

  void save() const {
    const std::string path = format("{}/{}", captureTool.folder(), records::kCaptureFileName);
    writeFile(path + ".new", encodeCapture(capture_));
    std::filesystem::rename(path + ".new", path);
  }

  const BoundLaunch& bound_;
  Capture capture_;
  std::vector<Place> places_;
};

/// A capture that fails must not fail the application's launch.
bool attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (...) {
    captureTool.write(records::Problem{format("the launch cannot be captured: {}", Error::current().what())});
    return false;
  }
}

}  // namespace

std::unique_ptr<Operation> withCapture(std::unique_ptr<Operation> launch, BoundLaunch bound,
                                       const compiler::ArgumentBlock& values) {
  if (!selection().mayWant(bound.kernel.name)) return launch;
  return makeOperation(Operation::Placement::Worker,
                       [inner = std::move(launch), ready = std::move(bound), values](backend::Stream&) {
                         std::optional<Recorder> recorder;
                         const bool isSound = attempt([&] {
                           if (selection().claim()) recorder.emplace(ready, values).saveBefore();
                         });
                         runNow(ready.device, *inner);
                         if (isSound && recorder) attempt([&] { recorder->saveAfter(); });
                       });
}

}  // namespace cruller::core
