#pragma once

#include "cruller/host/binding.hpp"
#include "cruller/host/program_source.hpp"

namespace cruller::host {
namespace detail {

/// Shared by the kernels of one source, and built by the first that is used.
struct LazyProgram {
  ProgramSource source;
  cl::Program built{};
};

/// The arguments that were set for all kernels, oldest first.
using SharedArguments = std::vector<std::pair<ParameterKey, Binding>>;

struct Ranges {
  cl::NDRange global;
  cl::NDRange local;
  cl::NDRange offset;
};

}  // namespace detail

/// A kernel in a `KernelManager`. It compiles when it is first launched, given an argument, or asked for its handle.
class Kernel {
 public:
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  [[nodiscard]] bool isCompiled() const { return kernel_() != nullptr; }

  /// For queries. Arguments that are set through it do not count.
  const cl::Kernel& handle() {
    compile();
    return kernel_;
  }

  Kernel& setArgument(const ParameterKey& key, const Binding& binding) {
    compile();
    const std::optional<cl_uint> index = find(key);
    detail::require(index.has_value(), CL_INVALID_ARG_INDEX, "kernel ", name_, " has no argument ", key);
    bind(*index, binding);
    bindings_[*index] = binding;
    return *this;
  }

  /// All of them, in order.
  template <std::convertible_to<Binding>... Arguments>
  Kernel& setArguments(const Arguments&... arguments) {
    compile();
    std::vector<std::optional<Binding>> all{Binding(arguments)...};
    detail::require(all.size() == bindings_.size(), CL_INVALID_KERNEL_ARGS, "kernel ", name_, " takes ",
                    bindings_.size(), " arguments, not ", all.size());
    for (cl_uint index = 0; index < all.size(); ++index) bind(index, *all[index]);
    bindings_ = std::move(all);
    return *this;
  }

  Kernel& setGlobalSize(const cl::NDRange& size) { return setRange(ranges_.global, size); }
  /// `cl::NullRange`, the default, leaves it to the driver.
  Kernel& setLocalSize(const cl::NDRange& size) { return setRange(ranges_.local, size); }
  Kernel& setOffset(const cl::NDRange& offset) { return setRange(ranges_.offset, offset); }

  /// Also waits for what its resident images need, and becomes the producer of those that it writes.
  cl::Event launch(const Sync& sync = blocking()) {
    compile();
    requireComplete();
    for (cl_uint index = 0; index < bindings_.size(); ++index) bind(index, *bindings_[index]);

    WaitList waitList = sync.waitList;
    forResidentImages([&](cl_uint index, detail::Residency& image, Access access) {
      const DeviceCopy copy = image.prepare(access, device_);
      bind(index, copy.memory);
      waitList.insert(waitList.end(), copy.waitList.begin(), copy.waitList.end());
    });
    const std::string action = "launching kernel " + name_;
    cl::Event event =
        detail::submit(device_, nonBlocking(waitList), action, [&](cl_command_queue queue, auto... events) {
          const auto sizes = [](const cl::NDRange& range) { return range.dimensions() != 0 ? range.get() : nullptr; };
          return clEnqueueNDRangeKernel(queue, kernel_(), static_cast<cl_uint>(ranges_.global.dimensions()),
                                        sizes(ranges_.offset), sizes(ranges_.global), sizes(ranges_.local), events...);
        });
    forResidentImages([&](cl_uint, detail::Residency& image, Access access) { image.record(access, event); });
    // A driver may keep a kernel's arguments alive.
    for (cl_uint index = 0; index < bindings_.size(); ++index) {
      if (bindings_[index]->temporary() != nullptr) bind(index, nullptr);
    }
    if (sync.blocks) detail::wait(event, action);
    return event;
  }

 private:
  friend class KernelManager;

  Kernel(std::string name, std::string function, Device device, std::shared_ptr<detail::LazyProgram> program,
         std::shared_ptr<const detail::SharedArguments> shared, const detail::Ranges& ranges)
      : name_(std::move(name)),
        function_(std::move(function)),
        device_(std::move(device)),
        program_(std::move(program)),
        shared_(std::move(shared)),
        ranges_(ranges) {}

  void compile() {
    if (isCompiled()) return;
    if (program_->built() == nullptr) program_->built = program_->source.build(device_);
    cl::Kernel kernel(detail::create("kernel " + function_ + " from " + program_->source.name(), clCreateKernel,
                                     program_->built(), function_.c_str()));
    const auto count = detail::query<cl_uint>(clGetKernelInfo, kernel(), CL_KERNEL_NUM_ARGS);
    parameters_.clear();
    for (cl_uint index = 0; index < count; ++index) parameters_.emplace_back(kernel, index);
    bindings_.resize(count);
    for (const auto& [key, binding] : *shared_) offer(key, binding);
    kernel_ = std::move(kernel);
  }

  [[nodiscard]] std::optional<cl_uint> find(const ParameterKey& key) const {
    for (cl_uint index = 0; index < parameters_.size(); ++index) {
      if (key.names(index, parameters_[index].name)) return index;
    }
    return std::nullopt;
  }

  /// Takes an argument that was set for all kernels, if this one has such a parameter. The launch checks it.
  void offer(const ParameterKey& key, const Binding& binding) {
    if (const std::optional<cl_uint> index = find(key)) bindings_[*index] = binding;
  }

  void bind(cl_uint index, const Binding& binding) const {
    const detail::Parameter& parameter = parameters_[index];
    if (const char* given = binding.misfit(parameter, device_)) {
      detail::fail(CL_INVALID_ARG_VALUE, parameter.label, " of kernel ", name_, " cannot take ", given);
    }
    detail::check(binding.setOn(kernel_, index), "setting ", parameter.label, " of kernel ", name_);
  }

  Kernel& setRange(cl::NDRange& range, const cl::NDRange& value) {
    range = value;
    return *this;
  }

  void requireComplete() const {
    std::string unset;
    for (size_t index = 0; index < bindings_.size(); ++index) {
      if (!bindings_[index]) unset.append(unset.empty() ? "" : ", ").append(parameters_[index].label);
    }
    detail::require(unset.empty(), CL_INVALID_KERNEL_ARGS, "kernel ", name_, " has no value for ", unset);
    const size_t dimensions = ranges_.global.dimensions();
    detail::require(dimensions != 0, CL_INVALID_GLOBAL_WORK_SIZE, "kernel ", name_, " has no global size");
    for (const auto& [range, what] : {std::pair(ranges_.local, "local size"), std::pair(ranges_.offset, "offset")}) {
      detail::require(range.dimensions() == 0 || range.dimensions() == dimensions, CL_INVALID_WORK_DIMENSION, "kernel ",
                      name_, " has a ", dimensions, "D global size but a ", range.dimensions(), "D ", what);
    }
  }

  template <typename Visitor>
  void forResidentImages(const Visitor& visit) const {
    for (cl_uint index = 0; index < bindings_.size(); ++index) {
      const detail::ResidentUse* use = bindings_[index]->resident();
      if (use == nullptr) continue;
      visit(index, *use->image, use->access.value_or(parameters_[index].isReadOnly ? Access::Read : Access::Modify));
    }
  }

  std::string name_;
  std::string function_;
  Device device_;
  std::shared_ptr<detail::LazyProgram> program_;
  std::shared_ptr<const detail::SharedArguments> shared_;
  detail::Ranges ranges_;
  cl::Kernel kernel_;
  std::vector<detail::Parameter> parameters_;
  std::vector<std::optional<Binding>> bindings_;
};

}  // namespace cruller::host
