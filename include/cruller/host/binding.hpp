#pragma once

#include "cruller/host/parameter.hpp"
#include "cruller/host/resident_image.hpp"
#include "cruller/host/temporaries.hpp"

namespace cruller::host {

/// Anything that `setArgument` takes. It keeps what it names alive, except for a temporary block.
class Binding {
 public:
  template <PlainValue T>
  Binding(const T& value) : held_(Argument(value)) {}
  Binding(cl::LocalSpaceArg local) : held_(Argument(local)) {}
  Binding(const Argument& argument) : held_(argument.memory()() != nullptr ? Held(argument.memory()) : argument) {}
  Binding(const cl::Memory& memory) : held_(memory) {}
  Binding(std::nullptr_t) : held_(cl::Memory()) {}
  Binding(const cl::Sampler& sampler) : held_(sampler) {}
  Binding(const TemporaryBlock& block) : held_(block) {}
  Binding(const detail::ResidentUse& use) : held_(use) {}
  template <typename Pixel>
  Binding(const ResidentImage<Pixel>& image) : held_(image.as(std::nullopt)) {}

 private:
  friend class Kernel;
  using Held = std::variant<Argument, cl::Memory, cl::Sampler, TemporaryBlock, detail::ResidentUse>;
  using Kind = detail::Parameter::Kind;

  [[nodiscard]] const detail::ResidentUse* resident() const { return std::get_if<detail::ResidentUse>(&held_); }
  [[nodiscard]] const TemporaryBlock* temporary() const { return std::get_if<TemporaryBlock>(&held_); }

  /// Null unless it is a memory object or a temporary block.
  [[nodiscard]] cl::Memory memory() const {
    if (temporary() != nullptr) return temporary()->buffer();
    return std::holds_alternative<cl::Memory>(held_) ? std::get<cl::Memory>(held_) : cl::Memory();
  }

  /// What it is, if the parameter cannot take that; otherwise null. Drivers check little, and would take a value's
  /// bytes for a handle.
  [[nodiscard]] const char* misfit(const detail::Parameter& parameter, const Device& device) const {
    using Number = Argument::Number;
    if (const auto* argument = std::get_if<Argument>(&held_)) {
      if (argument->kind() == Argument::Kind::Local) return parameter.kind == Kind::Local ? nullptr : "local memory";
      if (parameter.kind != Kind::Value) return "a value";
      if (!argument->conflicts(parameter.number())) return nullptr;
      return parameter.number() == Number::Floating ? "an integer" : "a floating-point number";
    }
    if (const auto* sampler = std::get_if<cl::Sampler>(&held_)) {
      // A sampler behind a typedef looks like a value of unknown type.
      const bool mayFit = parameter.kind == Kind::Value && parameter.number() == Number::Unknown;
      if (parameter.kind != Kind::Sampler && !mayFit) return "a sampler";
      auto* context = detail::query<cl_context>(clGetSamplerInfo, (*sampler)(), CL_SAMPLER_CONTEXT);
      return context == device.context()() ? nullptr : "a sampler of another context";
    }
    if (temporary() != nullptr && temporary()->expired()) return "a temporary block of an earlier operation";
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    if (resident() != nullptr) {
      if (const auto* image = std::get_if<ImageDescription>(&resident()->image->description())) {
        type = image->actualType();
      }
    } else if (const cl::Memory object = memory(); object() != nullptr) {
      if (!device.reaches(object)) return "memory of another context";
      type = detail::typeOf(object);
    }
    if (!detail::isImage(type)) return parameter.kind == Kind::Buffer ? nullptr : "a buffer";
    if (parameter.kind != Kind::Image) return "an image";
    return parameter.takesImage(type) ? nullptr : "an image of another type";
  }

  /// Calls `clSetKernelArg`. A resident image has no memory to set until the launch.
  [[nodiscard]] cl_int setOn(const cl::Kernel& kernel, cl_uint index) const {
    if (resident() != nullptr) return CL_SUCCESS;
    if (const auto* argument = std::get_if<Argument>(&held_)) return argument->setOn(kernel, index);
    if (const auto* sampler = std::get_if<cl::Sampler>(&held_)) {
      return clSetKernelArg(kernel(), index, sizeof(cl_sampler), &(*sampler)());
    }
    return clSetKernelArg(kernel(), index, sizeof(cl_mem), &memory()());
  }

  Held held_;
};

/// A parameter's position, or its name.
class ParameterKey {
 public:
  ParameterKey(std::integral auto index) : index_(static_cast<size_t>(index)) {}
  ParameterKey(std::string name) : name_(std::move(name)) {}
  // A template, so that the index 0 is not taken for a null pointer.
  template <std::same_as<char> Letter>
  ParameterKey(const Letter* name) : name_(name) {}

  [[nodiscard]] bool names(size_t index, const std::string& name) const {
    return index_ ? *index_ == index : name_ == name;
  }

  friend bool operator==(const ParameterKey&, const ParameterKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const ParameterKey& key) {
    return key.index_ ? out << *key.index_ : out << key.name_;
  }

 private:
  std::optional<size_t> index_;
  std::string name_;
};

}  // namespace cruller::host
