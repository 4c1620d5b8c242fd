#pragma once

#include "backend/compiler/build.hpp"
#include "backend/compiler/program_binary.hpp"
#include "src/core/loaded_program.hpp"

namespace cruller::core {

class Program final : public Object<Program, _cl_program, Tag::Program> {
 public:
  enum class Origin : uint8_t { Source, Intermediate, Binary, Link };

  /// What the program is on one device, and on all its sub-devices.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::shared_ptr<const compiler::Module> module;
    compiler::BinaryKind kind = compiler::BinaryKind::Object;
    Ref<LoadedProgram> loaded;  ///< Set once an executable has been built.
  };
  using Devices = std::span<Device* const>;

  /// `text` is its source or its SPIR-V, if it has either.
  Program(Context& context, Origin origin, std::vector<Device*> devices, std::string text = {});

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Device*>& devices() const { return devices_; }
  [[nodiscard]] bool has(const Device& device) const;
  Build buildFor(const Device& device);
  /// The executable of the first device that has one. Throws if none has.
  Ref<LoadedProgram> anyExecutable();
  /// Its bytes are fixed when they are first asked for, since the size and the bytes are separate queries.
  std::shared_ptr<const std::string> binaryFor(const Device& device);

  void setSpecializationConstant(uint32_t id, uint64_t value);
  void setBinary(const Device& device, const compiler::ProgramBinary& binary);

  // These record the outcome for each device, and then throw if any failed.
  void build(Devices devices, const std::string& options);
  void compile(Devices devices, const std::string& options, std::vector<compiler::Header> headers);
  void link(Devices devices, const std::string& options, std::span<Program* const> inputs);

  /// A program cannot be built again while it has kernels.
  void addKernel() { ++kernelCount_; }
  void removeKernel() { --kernelCount_; }

 private:
  struct Slot {
    Build build;
    std::shared_ptr<const std::string> binary;
  };
  using Producer = FunctionRef<compiler::BuildResult(Device&, const Build& before)>;

  Slot& slotOf(const Device& device);
  compiler::Options parse(Devices devices, const std::string& options, compiler::Step step, cl_int invalid);
  void produce(Devices listed, const std::string& options, compiler::BinaryKind kind, cl_int failure,
               Producer producer);
  void translate(Devices devices, const std::string& options, const compiler::Source& source, compiler::Step step);

  const Ref<Context> context_;
  const Origin origin_;
  const std::vector<Device*> devices_;
  const std::string text_;
  std::atomic<unsigned> kernelCount_ = 0;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  compiler::SpecializationConstants constants_;
};

}  // namespace cruller::core
