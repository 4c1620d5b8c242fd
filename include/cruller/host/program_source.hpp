#pragma once

#include <charconv>
#include <string_view>

#include "cruller/host/device.hpp"
#include "cruller/host/files.hpp"

namespace cruller::host {

struct BuildSettings {
  std::string prefix{};   ///< Source that goes before the program's own.
  std::string postfix{};  ///< Source that goes after it.
  std::string options{};
};

/// A program's text and options. In a build log, each part keeps its own name and line numbers.
class ProgramSource {
 public:
  static ProgramSource fromString(std::string_view text, const BuildSettings& settings = {},
                                  const std::string& name = "<source>") {
    return {name, withoutMark(text, name), settings};
  }

  /// Reads the file now. Its `#include "..."` lines find the headers beside it.
  static ProgramSource fromFile(const std::filesystem::path& path, const BuildSettings& settings = {}) {
    const std::string text = detail::readFile(path);
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    return {path.string(), withIncludesFrom(folder, withoutMark(text, path.string())), settings};
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Throws `BuildError` if it does not build.
  [[nodiscard]] cl::Program build(const Device& device = activeDevice()) const {
    const char* text = text_.c_str();
    cl::Program program(detail::create("a program", clCreateProgramWithSource, device.context()(), 1U, &text, nullptr));
    const cl_int result = clBuildProgram(program(), 1, &device.id()(), options_.c_str(), nullptr, nullptr);
    if (result == CL_SUCCESS) return program;
    const auto log = detail::query<std::string>(clGetProgramBuildInfo, program(), device.id()(), CL_PROGRAM_BUILD_LOG);
    throw BuildError(result, "building " + name_ + " failed: " + errorName(result) + "\n", withOwnPlaces(log));
  }

  /// A driver's build log, with the names and line numbers of the parts even if the driver mishandles `#line`.
  [[nodiscard]] std::string withOwnPlaces(std::string log) const {
    // Intel's runtime leaves the escapes in.
    const std::string spelling = escaped(name_);
    for (size_t at = 0; spelling != name_ && (at = log.find(spelling, at)) != std::string::npos; at += name_.size()) {
      log.replace(at, spelling.size(), name_);
    }
    // NVIDIA's driver counts lines from the start of the whole text.
    constexpr std::string_view kWhole = "<kernel>:";
    for (size_t at = 0; name_ != "<kernel>" && (at = log.find(kWhole, at)) != std::string::npos; ++at) {
      size_t line = 0;
      const char* end = std::from_chars(&log[at + kWhole.size()], log.data() + log.size(), line).ptr;
      const std::array<std::string, 3> names{"<prefix>", name_, "<postfix>"};
      const auto index = std::ranges::count_if(directiveLines_, [&](size_t directive) { return directive < line; });
      if (index == 0) continue;
      const std::string place = names[index - 1] + ':' + std::to_string(line - directiveLines_[index - 1]);
      log.replace(at, end - &log[at], place);
      at += place.size() - 1;
    }
    return log;
  }

  friend bool operator==(const ProgramSource&, const ProgramSource&) = default;

 private:
  ProgramSource(const std::string& name, std::string_view text, const BuildSettings& settings)
      : name_(name), options_("-cl-kernel-arg-info " + settings.options) {
    append("<prefix>", withoutMark(settings.prefix, "the prefix"));
    append(name, text);
    append("<postfix>", withoutMark(settings.postfix, "the postfix"));
  }

  /// A compiler skips a byte order mark only at the very start, and the text would end at a null byte.
  static std::string_view withoutMark(std::string_view text, std::string_view name) {
    while (text.ends_with('\0') && !text.starts_with("\xFF\xFE")) text.remove_suffix(1);
    detail::require(text.find('\0') == std::string_view::npos, CL_INVALID_VALUE, name,
                    " holds null bytes; if it is UTF-16, save it as UTF-8");
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
  }

  void append(std::string_view name, std::string_view text) {
    directiveLines_.push_back(std::ranges::count(text_, '\n') + 1);
    // The second line end is for a text whose last character is a backslash.
    text_ += text.empty() ? "\n" : "#line 1 \"" + escaped(name) + "\"\n" + std::string(text) + "\n\n";
  }

  /// For a string literal. The escapes are octal, since Intel's runtime ends a `#line` name at any quotation mark.
  static std::string escaped(std::string_view name) {
    std::string result;
    for (const char letter : name) {
      const bool startsTrigraph = letter == '?' && result.ends_with('?');
      const bool isSpecial = startsTrigraph || letter == '"' || letter == '\\' || letter == '\n' || letter == '\r';
      const auto digit = [&](int shift) { return static_cast<char>('0' + ((letter >> shift) & 7)); };
      result += isSpecial ? std::string{'\\', digit(6), digit(3), digit(0)} : std::string{letter};
    }
    return result;
  }

  /// Puts full paths in the `#include` lines. A `-I` option would not do: drivers differ on spaces and quotes in one.
  static std::string withIncludesFrom(const std::filesystem::path& folder, std::string_view text) {
    std::string result;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1);
      text.remove_prefix(line.size());
      const std::string_view header = headerIn(line);
      const std::string path = header.empty() ? "" : (folder / header).string();
      if (std::error_code ignored; path.empty() || !std::filesystem::is_regular_file(path, ignored)) {
        result += line;
        continue;
      }
      // There are no escapes in a header's name.
      result += path.find('"') == std::string::npos ? "#include \"" + path + '"' : "#include <" + path + '>';
      result.append(header.data() + header.size() + 1, line.data() + line.size());
    }
    return result;
  }

  /// The name in `#include "name"`; empty for any other line.
  static std::string_view headerIn(std::string_view line) {
    for (const std::string_view token : {"#", "include", "\""}) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      if (!line.starts_with(token)) return {};
      line.remove_prefix(token.size());
    }
    const size_t end = line.find('"');
    return end == std::string_view::npos ? std::string_view() : line.substr(0, end);
  }

  std::string name_;
  std::string text_;
  std::string options_;
  std::vector<size_t> directiveLines_;  ///< The line of the whole text that comes before each part.
};

}  // namespace cruller::host
