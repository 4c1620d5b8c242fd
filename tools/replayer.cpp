#include "tools/replayer.hpp"

#include "benchmark/target.hpp"
#include "support/text.hpp"

namespace cruller::tools {
namespace {

using bench::check;
using records::Capture;

/// A capture has the layers of every array along z, but OpenCL has those of a 1D array along y.
Size3 regionOf(const Capture::Image& image) {
  return image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? Size3{image.size[0], image.size[2], 1} : image.size;
}

cl::NDRange rangeOf(const std::vector<size_t>& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {sizes[0]};
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1]) : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

}  // namespace

Replayer::Replayer(const Capture& capture, const cl::Device& device)
    : capture_(capture),
      device_(device),
      context_(device),
      queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
      kernel_(build(), capture.kernel.c_str()) {
  for (const Capture::Memory& memory : capture.memories) memories_.push_back(allocate(memory));
  for (cl_uint index = 0; index < capture.arguments.size(); ++index) setArgument(index, capture.arguments[index]);
}

cl::Program Replayer::load(const Capture::Unit& unit) const {
  const std::string& contents = unit.contents;
  if (unit.kind == Capture::Unit::Kind::Source) return {context_, contents};
  if (unit.kind == Capture::Unit::Kind::Binary) {
    if (bench::platformNameOf(device_) != "Cruller") {
      throw std::runtime_error(
          "the application loaded this program as a binary without its source, so only Cruller can replay it");
    }
    return {context_, {device_}, {{contents.begin(), contents.end()}}};
  }
  std::string languages;
  if (clGetDeviceInfo(device_(), CL_DEVICE_IL_VERSION, 0, nullptr, nullptr) == CL_SUCCESS)
    languages = device_.getInfo<CL_DEVICE_IL_VERSION>();
  if (!languages.contains("SPIR-V")) throw std::runtime_error("the program is SPIR-V, which this device does not take");
  cl::Program program(context_, std::vector<char>(contents.begin(), contents.end()));
  for (const auto [id, value] : unit.constants) {
    // The module knows the constant's size, and refuses any other.
    cl_int code = CL_INVALID_VALUE;
    for (size_t bytes = sizeof value; bytes > 0 && code != CL_SUCCESS; bytes /= 2)
      code = clSetProgramSpecializationConstant(program(), id, bytes, &value);
    check(code, "clSetProgramSpecializationConstant");
  }
  return program;
}

cl::Program Replayer::build() const {
  const auto require = [&](cl_int code, const cl::Program& program) {
    if (code == CL_SUCCESS) return;
    const std::string log = program() != nullptr ? program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_) : "";
    throw std::runtime_error(format("the program does not build on this device (error {})\n{}", code, log));
  };
  const bool links = capture_.units.size() > 1;
  std::vector<cl::Program> parts;
  std::vector<cl_program> handles;
  for (const Capture::Unit& unit : capture_.units) {
    cl_program part = handles.emplace_back(parts.emplace_back(load(unit))());
    require(links ? clCompileProgram(part, 0, nullptr, unit.options.c_str(), 0, nullptr, nullptr, nullptr, nullptr)
                  : clBuildProgram(part, 0, nullptr, unit.options.c_str(), nullptr, nullptr),
            parts.back());
  }
  if (!links) return parts[0];
  cl_int code = CL_SUCCESS;
  cl::Program linked(
      clLinkProgram(context_(), 1, &device_(), "", handles.size(), handles.data(), nullptr, nullptr, &code));
  require(code, linked);
  return linked;
}

Replayer::Memory Replayer::allocate(const Capture::Memory& captured) const {
  Memory memory;
  const size_t bytes = captured.before.size();
  if (captured.isShared) {
    memory.shared = bench::allocateShared(context_, bytes);
    return memory;
  }
  const std::optional<Capture::Image>& image = captured.image;
  if (!image || image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) memory.buffer = {context_, CL_MEM_READ_WRITE, bytes};
  if (!image) return memory;
  const cl_image_format format{image->channelOrder, image->channelType};
  cl_image_desc description{};
  description.image_type = image->type;
  description.image_width = image->size[0];
  description.image_height = image->size[1];
  description.image_depth = description.image_array_size = image->size[2];
  description.buffer = memory.buffer();
  cl_int code = CL_SUCCESS;
  memory.image = cl::Image3D(clCreateImage(context_(), CL_MEM_READ_WRITE, &format, &description, nullptr, &code));
  check(code, "clCreateImage");
  if (memory.image.getImageInfo<CL_IMAGE_ELEMENT_SIZE>() != image->pixelBytes)
    throw std::runtime_error("the capture is malformed: an image's pixels do not match its format");
  return memory;
}

void Replayer::setArgument(cl_uint index, const Capture::Argument& argument) {
  using Kind = Capture::Argument::Kind;
  const Capture::Sampler& sampler = argument.sampler;
  switch (argument.kind) {
    case Kind::Value: kernel_.setArg(index, argument.value.size(), argument.value.data()); return;
    case Kind::Null: kernel_.setArg(index, cl::Buffer()); return;
    case Kind::Local: kernel_.setArg(index, cl::Local(argument.bytes)); return;
    case Kind::Sampler: {
      cl_int code = CL_SUCCESS;
      samplers_.emplace_back(
          clCreateSampler(context_(), sampler.isNormalized, sampler.addressing, sampler.filter, &code));
      check(code, "clCreateSampler");
      kernel_.setArg(index, samplers_.back());
      return;
    }
    case Kind::Memory: break;
  }
  Memory& memory = memories_[argument.memory];
  if (memory.shared) {
    check(clSetKernelArgSVMPointer(kernel_(), index, memory.shared.get() + argument.offset),
          "clSetKernelArgSVMPointer");
  } else if (memory.image() != nullptr) {
    kernel_.setArg(index, sizeof(cl_mem), &memory.image());
  } else if (argument.bytes == capture_.memories[argument.memory].before.size()) {
    kernel_.setArg(index, memory.buffer);
  } else {
    const cl_buffer_region region{argument.offset, argument.bytes};
    kernel_.setArg(index, subBuffers_.emplace_back(
                              memory.buffer.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)));
  }
}

void Replayer::write(size_t memory) {
  const auto& [buffer, image, shared] = memories_[memory];
  const Capture::Memory& captured = capture_.memories[memory];
  const std::string& bytes = captured.before;
  if (shared) {
    check(clEnqueueSVMMemcpy(queue_(), CL_TRUE, shared.get(), bytes.data(), bytes.size(), 0, nullptr, nullptr),
          "clEnqueueSVMMemcpy");
  } else if (captured.image) {
    queue_.enqueueWriteImage(image, CL_TRUE, {}, regionOf(*captured.image), 0, 0, bytes.data());
  } else {
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  }
}

std::string Replayer::read(size_t memory) const {
  const auto& [buffer, image, shared] = memories_[memory];
  const Capture::Memory& captured = capture_.memories[memory];
  std::string bytes(captured.before.size(), 0);
  if (shared) {
    check(clEnqueueSVMMemcpy(queue_(), CL_TRUE, bytes.data(), shared.get(), bytes.size(), 0, nullptr, nullptr),
          "clEnqueueSVMMemcpy");
  } else if (captured.image) {
    queue_.enqueueReadImage(image, CL_TRUE, {}, regionOf(*captured.image), 0, 0, bytes.data());
  } else {
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  }
  return bytes;
}

uint64_t Replayer::run() {
  for (size_t memory = 0; memory < memories_.size(); ++memory) write(memory);
  cl::Event event;
  queue_.enqueueNDRangeKernel(kernel_, rangeOf(capture_.globalOffset), rangeOf(capture_.globalSize),
                              rangeOf(capture_.localSize), nullptr, &event);
  queue_.finish();
  event.wait();
  return event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
}

}  // namespace cruller::tools
