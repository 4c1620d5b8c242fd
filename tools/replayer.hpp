#pragma once

#include "benchmark/target.hpp"
#include "records/capture.hpp"

namespace cruller::tools {

/// A captured launch, made ready on a device of any platform.
class Replayer {
 public:
  /// Builds the program. Throws with its log if that fails. The capture must outlive this.
  Replayer(const records::Capture& capture, const cl::Device& device);

  /// Gives the memories their first contents, and launches. Returns the kernel's time, in nanoseconds.
  uint64_t run();
  /// What one of the capture's memories holds now.
  [[nodiscard]] std::string read(size_t memory) const;

 private:
  struct Memory {
    cl::Buffer buffer;
    cl::Image3D image;  ///< Or of any other kind.
    std::shared_ptr<char> shared;
  };

  [[nodiscard]] cl::Program load(const records::Capture::Unit& unit) const;
  [[nodiscard]] cl::Program build() const;
  [[nodiscard]] Memory allocate(const records::Capture::Memory& captured) const;
  void setArgument(cl_uint index, const records::Capture::Argument& argument);
  void write(size_t memory);

  const records::Capture& capture_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  std::vector<Memory> memories_;
  // A kernel does not keep its arguments alive.
  std::vector<cl::Buffer> subBuffers_;
  std::vector<cl::Sampler> samplers_;
};

}  // namespace cruller::tools
