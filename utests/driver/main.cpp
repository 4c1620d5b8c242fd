#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

/// Points the loader at the driver beside this program, alone, with an empty kernel cache.
int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  testing::InitGoogleTest(&argc, argv);
  // Those tests run this program again, rather than fork a process that has threads.
  GTEST_FLAG_SET(death_test_style, "threadsafe");

  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  setenv("OCL_ICD_VENDORS", (fs::read_symlink("/proc/self/exe").parent_path() / "vendors/").c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("CRULLER_DEVICES", "gpu,cpu,simulated", 0);
  if (getenv("CRULLER_CACHE_DIR") != nullptr) return RUN_ALL_TESTS();

  std::string cache = fs::temp_directory_path() / "cruller-tests-XXXXXX";
  if (mkdtemp(cache.data()) == nullptr) return 1;
  setenv("CRULLER_CACHE_DIR", cache.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
  const int status = RUN_ALL_TESTS();
  std::error_code ignored;
  fs::remove_all(cache, ignored);
  return status;
}
