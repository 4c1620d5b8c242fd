// Times CLBlast's GEMM and OpenCV's filters on the device that OPENCV_OPENCL_DEVICE selects. scripts/bench-clients
// builds it, and runs it on each driver.

#include <clblast.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

namespace {

using Clock = std::chrono::steady_clock;

void report(const std::string& name, const std::function<void()>& work) {
  std::vector<double> microseconds;
  Clock::time_point start;
  while (microseconds.size() < 4 || Clock::now() - start < std::chrono::milliseconds(200)) {
    const Clock::time_point before = Clock::now();
    work();
    cv::ocl::finish();
    microseconds.push_back(std::chrono::duration<double, std::micro>(Clock::now() - before).count());
    if (microseconds.size() == 1) start = Clock::now();  // The first run builds the kernels.
  }
  std::ranges::sort(microseconds);
  std::cout << name << '\t' << microseconds[microseconds.size() / 2] << '\n';
}

void expectClose(const std::string& name, const cv::UMat& found, const cv::Mat& expected, double tolerance) {
  if (!(cv::norm(found.getMat(cv::ACCESS_READ), expected, cv::NORM_INF) <= tolerance))
    throw std::runtime_error(name + " gave a wrong result");
}

void timeGemm(int side, const std::string& label = "") {
  // With a diagonal factor the product is known without computing it.
  cv::Mat values(side, side, CV_32F);
  cv::randu(values, 0, 1);
  cv::UMat a;
  values.copyTo(a);
  const cv::UMat b = cv::UMat::eye(side, side, CV_32F);
  const cv::UMat c = cv::UMat::zeros(side, side, CV_32F);
  const auto memory = [](const cv::UMat& matrix) { return static_cast<cl_mem>(matrix.handle(cv::ACCESS_RW)); };
  auto* queue = static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr());
  const std::string name = "CLBlast SGEMM " + std::to_string(side) + label;
  report(name, [&] {
    clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, side, side, side, 2.0F,
                  memory(a), 0, side, memory(b), 0, side, 0.0F, memory(c), 0, side, &queue);
  });
  expectClose(name, c, 2 * values, 0);
}

void timeFilters(cv::Size size) {
  cv::Mat pixels(size, CV_8U);
  cv::randu(pixels, 0, 256);
  cv::UMat image;
  pixels.copyTo(image);
  const auto time = [&](const char* name, const auto& filter) {
    cv::UMat found;
    cv::Mat expected;
    report(std::string("OpenCV ") + name, [&] { filter(image, found); });
    filter(pixels, expected);
    // The two round their fixed-point weights differently.
    expectClose(name, found, expected, 2);
  };
  time("GaussianBlur", [](auto& in, auto& out) { cv::GaussianBlur(in, out, {7, 7}, 1.5); });
  time("blur", [](auto& in, auto& out) { cv::blur(in, out, {5, 5}); });
  time("Sobel", [](auto& in, auto& out) { cv::Sobel(in, out, CV_32F, 1, 0); });
  time("medianBlur", [](auto& in, auto& out) { cv::medianBlur(in, out, 5); });
  time("dilate", [](auto& in, auto& out) { cv::dilate(in, out, cv::Mat::ones(5, 5, CV_8U)); });
  time("resize", [&](auto& in, auto& out) { cv::resize(in, out, size * 3 / 5); });
  time("equalizeHist", [](auto& in, auto& out) { cv::equalizeHist(in, out); });
  time("pyrDown", [](auto& in, auto& out) { cv::pyrDown(in, out); });
}

}  // namespace

int main() try {
  if (!cv::ocl::useOpenCL()) throw std::runtime_error("OpenCV finds no such device");
  const bool isGpu = (cv::ocl::Device::getDefault().type() & cv::ocl::Device::TYPE_GPU) != 0;
  timeGemm(250);
  timeGemm(isGpu ? 4096 : 1024);
  if (isGpu) {
    // CLBlast chooses its tiles by the vendor's name. With the same ones, only the compilers differ.
    clblast::OverrideParameters(static_cast<cl_device_id>(cv::ocl::Device::getDefault().ptr()), "Xgemm",
                                clblast::Precision::kSingle,
                                {{"GEMMK", 0},
                                 {"KREG", 1},
                                 {"KWG", 16},
                                 {"KWI", 2},
                                 {"MDIMA", 16},
                                 {"MDIMC", 16},
                                 {"MWG", 128},
                                 {"NDIMB", 16},
                                 {"NDIMC", 16},
                                 {"NWG", 128},
                                 {"SA", 1},
                                 {"SB", 1},
                                 {"STRM", 1},
                                 {"STRN", 1},
                                 {"VWM", 4},
                                 {"VWN", 4}});
    timeGemm(4096, ", same tiles");
  }
  timeFilters(isGpu ? cv::Size(7680, 4320) : cv::Size(1920, 1080));
} catch (const std::exception& error) {
  std::cerr << "time_libraries: " << error.what() << '\n';
  return 1;
}
