// An ordinary OpenCL application for the tools to work on. Its arguments are steps, which it takes in order:
//
//   options TEXT   source FILE   binary FILE   spirv FILE   link FILE FILE   save FILE
//   run   start   record   print   transfer BYTES   shift BYTES   repeat COUNT   fork   abort   pause   exit STATUS
//
// `repeat` and `fork` apply to all the steps after them.
// It launches kernel `k` with 64 work-items in groups of 16, and gives it arguments by their types and names.

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <iostream>
#include <numeric>

#include "benchmark/command_buffer.hpp"
#include "benchmark/target.hpp"
#include "support/whole_file.hpp"

namespace {

using namespace cruller;

constexpr size_t kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);
constexpr size_t kGroupSize = 16;

class Application {
 public:
  explicit Application(std::deque<std::string> steps) : steps_(std::move(steps)) {}

  int run() {
    while (!steps_.empty()) {
      const std::string step = next();
      if (step == "exit") return std::stoi(next());
      take(step);
    }
    return 0;
  }

 private:
  std::string next() {
    std::string word = steps_.at(0);
    steps_.pop_front();
    return word;
  }

  bench::Target& target() {
    if (!target_) target_ = std::make_unique<bench::Target>(bench::allDevices().at(0));
    return *target_;
  }

  void take(const std::string& step) {
    if (step == "options") {
      options_ += " " + next();
    } else if (step == "source") {
      use(target().build(readFile(next()), options_));
    } else if (step == "binary" || step == "spirv") {
      const std::string bytes = readFile(next());
      const cl::Program program =
          step == "spirv" ? cl::Program(target().context, std::vector<char>(bytes.begin(), bytes.end()))
                          : cl::Program(target().context, {target().device}, {{bytes.begin(), bytes.end()}});
      if (step == "spirv") clSetProgramSpecializationConstant(program(), 1, sizeof kCount, &kCount);
      program.build();
      use(program);
    } else if (step == "link") {
      const std::vector<cl::Program> parts{{target().context, readFile(next())}, {target().context, readFile(next())}};
      for (const cl::Program& part : parts) part.compile(options_.c_str());
      use(cl::linkProgram(parts));
    } else if (step == "save") {
      const auto binary = kernel_.getInfo<CL_KERNEL_PROGRAM>().getInfo<CL_PROGRAM_BINARIES>().at(0);
      writeFile(next(), std::string(binary.begin(), binary.end()));
    } else if (step == "run" || step == "start") {
      target().queue.enqueueNDRangeKernel(kernel_, cl::NullRange, kCount, kGroupSize);
      step == "run" ? target().queue.finish() : target().queue.flush();
    } else if (step == "record") {
      runFromCommandBuffer();
    } else if (step == "print") {
      print();
    } else if (step == "transfer" || step == "shift") {
      transfer(std::stoul(next()), step == "shift");
    } else if (step == "repeat") {
      const int count = std::stoi(next());
      const std::deque<std::string> rest = std::exchange(steps_, {});
      for (int turn = 0; turn < count; ++turn) steps_.insert(steps_.end(), rest.begin(), rest.end());
    } else if (step == "fork") {
      forkAndWait();
    } else if (step == "pause") {
      pause();
    } else if (step == "abort") {
      prctl(PR_SET_DUMPABLE, 0);
      std::abort();
    } else {
      throw std::runtime_error("there is no step " + step);
    }
  }

  /// The child takes the remaining steps first, with a context of its own.
  void forkAndWait() {
    if (fork() == 0) _exit(Application(steps_).run());
    wait(nullptr);
  }

  void use(const cl::Program& program) {
    kernel_ = cl::Kernel(program, "k");
    buffers_.clear();
    for (cl_uint index = 0; index < kernel_.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
      // SPIR-V has no names, and takes only buffers here.
      const bool hasNames = clGetKernelArgInfo(kernel_(), index, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr) == CL_SUCCESS;
      setArgument(index, hasNames ? kernel_.getArgInfo<CL_KERNEL_ARG_NAME>(index) : "",
                  hasNames ? kernel_.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index) : "int*");
    }
  }

  /// Memory holds 64 ints, which count up from 100 times the argument's number.
  void setArgument(cl_uint index, const std::string& name, const std::string& type) {
    const cl::Context& context = target().context;
    std::vector<int> numbers(kCount);
    std::iota(numbers.begin(), numbers.end(), 100 * index);
    if (type == "int") {
      kernel_.setArg(index, int{kCount});
    } else if (type == "sampler_t") {
      kernel_.setArg(index, sampler_ = cl::Sampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
    } else if (type == "image2d_t") {
      kernel_.setArg(index, images_.emplace_back(context, CL_MEM_COPY_HOST_PTR,
                                                 cl::ImageFormat(CL_RGBA, CL_UNSIGNED_INT8), 8, 8, 0, numbers.data()));
    } else if (name == "scratch") {
      kernel_.setArg(index, cl::Local(kGroupSize * sizeof(int)));
    } else if (name == "nothing") {
      kernel_.setArg(index, cl::Buffer());
    } else if (name == "half_way") {
      const cl_buffer_region region{kBytes / 2, kBytes / 4};
      kernel_.setArg(index,
                     buffers_.emplace_back(buffers_.at(0).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region)));
    } else if (name == "shared" || name == "freed") {
      int* start = static_cast<int*>(clSVMAlloc(context(), 0, kBytes, 0));
      clEnqueueSVMMemcpy(target().queue(), CL_TRUE, start, numbers.data(), kBytes, 0, nullptr, nullptr);
      clSetKernelArgSVMPointer(kernel_(), index, start + kGroupSize);
      if (name == "freed") clSVMFree(context(), start);
    } else if (name == "pointers") {
      std::vector<void*> pointers(kBytes / sizeof(void*));
      for (void*& pointer : pointers) pointer = clSVMAlloc(context(), 0, kBytes, 0);
      kernel_.setSVMPointers(pointers);
      kernel_.setArg(index, buffers_.emplace_back(context, CL_MEM_COPY_HOST_PTR, kBytes, pointers.data()));
    } else {
      kernel_.setArg(index, buffers_.emplace_back(context, CL_MEM_COPY_HOST_PTR, kBytes, numbers.data()));
    }
  }

  void runFromCommandBuffer() {
    bench::CommandBuffer buffer(target().queue);
    buffer.launch(kernel_, kCount);
    buffer.finalize();
    buffer.enqueue();
    target().queue.finish();
  }

  /// The first buffer.
  void print() {
    std::vector<int> numbers(kCount);
    target().queue.enqueueReadBuffer(buffers_.at(0), CL_TRUE, 0, kBytes, numbers.data());
    for (const int number : numbers) std::cout << number << '\n';
    std::cout.flush();
  }

  void transfer(size_t bytes, bool isShifted) {
    const std::vector<char> data(bytes + 1, 1);
    const cl::Buffer from(target().context, 0, bytes + 1);
    const cl::Buffer to(target().context, 0, bytes + 1);
    target().queue.enqueueWriteBuffer(from, CL_TRUE, 0, bytes, data.data());
    target().queue.enqueueCopyBuffer(from, to, 0, isShifted ? 1 : 0, bytes);
    target().queue.finish();
  }

  std::deque<std::string> steps_;
  std::unique_ptr<bench::Target> target_;
  std::string options_ = "-cl-kernel-arg-info";
  cl::Kernel kernel_;
  std::vector<cl::Buffer> buffers_;
  std::vector<cl::Image2D> images_;
  cl::Sampler sampler_;
};

}  // namespace

int main(int argc, char** argv) try {
  return Application({argv + 1, argv + argc}).run();
} catch (const std::exception& error) {
  std::cerr << "sample_application: " << cruller::bench::describe(error) << '\n';
  return 70;
}
