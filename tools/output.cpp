#include "tools/output.hpp"

#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "support/whole_file.hpp"

namespace cruller::tools {

void requireWritable(const std::string& path) {
  const std::filesystem::path file = std::filesystem::absolute(path);
  const int problem = is_directory(file)                                                      ? EISDIR
                      : access((exists(file) ? file : file.parent_path()).c_str(), W_OK) != 0 ? errno
                                                                                              : 0;
  if (problem != 0) throw std::system_error(problem, std::generic_category(), "cannot write " + path);
}

void writeOutput(const std::string& path, std::string_view bytes) {
  if (!path.empty() && path != "-") {
    writeFile(path, bytes);
  } else if (!(std::cout << bytes).flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the standard output");
  }
}

}  // namespace cruller::tools
