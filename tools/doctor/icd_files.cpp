// The drivers that the loader is told about. Loaders skip a bad one in silence, so each is loaded here on its own.

#include <CL/cl_icd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "tools/doctor/checks.hpp"

namespace cruller::tools::doctor {
namespace {

namespace fs = std::filesystem;

const fs::path kSystemFolder = "/etc/OpenCL/vendors";
constexpr const char* kIcdName = "cruller.icd";

/// One mention of a driver.
struct Source {
  std::string where;
  bool isFile;
  std::string library;  ///< Unless it is in a file.
  std::string remedyIfSkipped;
};

/// The library's file, and the name of its first platform.
Fields askDriver(const Source& source) {
  std::string name = source.library;
  if (source.isFile && (!std::getline(std::ifstream(source.where), name) || name.empty()))
    throw std::runtime_error("it cannot be read, or its first line is empty");
  void* entry = symbolOf(openLibrary(name), "clGetExtensionFunctionAddress");
  const auto listPlatforms = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
      reinterpret_cast<void* (*)(const char*)>(entry)("clIcdGetPlatformIDsKHR"));
  if (listPlatforms == nullptr) throw std::runtime_error(name + " is not an OpenCL driver");
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (listPlatforms(1, &platform, &count) != CL_SUCCESS || platform == nullptr) return {fileOf(entry), ""};
  std::array<char, 256> text{};
  (*reinterpret_cast<cl_icd_dispatch**>(platform))
      ->clGetPlatformInfo(platform, CL_PLATFORM_NAME, text.size() - 1, text.data(), nullptr);
  return {fileOf(entry), text.data()};
}

/// For a remedy that is pasted into a shell.
std::string shellWord(const fs::path& path) {
  if (path.native().find_first_of(" \t\"'\\$`&;|<>()*?[]{}!#") == std::string::npos) return path;
  std::string word = "'";
  for (const char letter : path.native()) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string asVendorsSetting(const fs::path& folder) {
  return format("export OCL_ICD_VENDORS={}", shellWord(folder / ""));
}

/// What any loader might read. ocl-icd takes a file or a library for OCL_ICD_VENDORS, and Khronos's takes only a
/// folder.
std::vector<Source> findSources(Report& report) {
  std::vector<Source> sources;
  const std::string libraries = environment("OCL_ICD_FILENAMES");
  for (const std::string_view library : split(libraries, ':')) {
    sources.push_back({"OCL_ICD_FILENAMES", false, std::string(library),
                       "this loader ignores OCL_ICD_FILENAMES; name the library in an .icd file"});
  }

  const std::string chosen = environment("OCL_ICD_VENDORS");
  const std::string moved = environment("OPENCL_VENDOR_PATH");
  const fs::path usual = moved.empty() ? kSystemFolder : fs::path(moved);
  const fs::path place = chosen.empty() ? usual : fs::path(chosen);
  std::error_code error;
  const fs::directory_iterator entries(place, error);
  if (!error) {
    std::vector<fs::path> files(begin(entries), end(entries));
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      if (file.extension() == ".icd")
        sources.push_back({file, true, "", asVendorsSetting(place) + "\nSome loaders need the final slash."});
    }
    return sources;
  }

  const std::string remedy = "set OCL_ICD_VENDORS to a folder of .icd files, with a final slash";
  if (place.extension() == ".icd") {
    sources.push_back(
        {!place.has_parent_path() && fs::exists(usual / place, error) ? usual / place : place, true, "", remedy});
  } else if (place.filename().native().contains(".so")) {
    sources.push_back({"OCL_ICD_VENDORS", false, place, remedy});
  } else {
    report.note(format("the loader's folder {} cannot be read: {}", place.string(), error.message()));
  }
  return sources;
}

/// How to tell the loader about the driver that came with this command.
std::string remedyForMissingCruller() {
  std::error_code ignored;
  const fs::path beside = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path prefix = beside.parent_path();
  if (fs::exists(prefix / "activate", ignored) &&
      fs::exists(prefix / kSystemFolder.relative_path() / kIcdName, ignored))
    return format("source {}", shellWord(prefix / "activate"));
  for (const fs::path& folder : {beside / "vendors", prefix / kSystemFolder.relative_path(), kSystemFolder}) {
    if (fs::exists(folder / kIcdName, ignored)) return asVendorsSetting(folder);
  }
  return format("write the full path of libcruller.so in {}, or in a {} whose\nfolder OCL_ICD_VENDORS names",
                (kSystemFolder / kIcdName).string(), kIcdName);
}

}  // namespace

void checkIcdFiles(Report& report, const Listing& listing) {
  report.section("Drivers");
  bool mentionsCruller = false;
  for (const Source& source : findSources(report)) {
    const Probe driver = probe([&] { return askDriver(source); });
    if (!driver.failure.empty()) {
      const std::string what = source.isFile ? source.where : format("{} in {}", source.library, source.where);
      report.problemIf(fs::path(source.where).filename() == kIcdName,
                       format("{} does not load: {}", what, driver.failure),
                       "give the library's full path there, reinstall the driver, or remove the entry");
      continue;
    }
    const std::string& platform = driver.answer.at(1);
    const std::string names = format("{} names {}", source.where, driver.answer.at(0));
    mentionsCruller |= platform == kCruller;
    if (platform.empty()) {
      report.note(names + ", which offers no platform on this machine");
    } else if (listing.has(platform) || !listing.failure.empty()) {
      report.ok(format("{} ({})", names, platform));
    } else {
      report.problemIf(platform == kCruller, format("{} ({}), but the loader skipped it", names, platform),
                       source.remedyIfSkipped);
    }
  }
  if (!mentionsCruller && !listing.has(kCruller))
    report.problem("the loader is told of no working Cruller driver", remedyForMissingCruller());
}

}  // namespace cruller::tools::doctor
