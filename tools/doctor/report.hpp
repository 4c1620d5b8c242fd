#pragma once

#include <iostream>
#include <utility>

#include "support/text.hpp"

namespace cruller::tools::doctor {

/// Prints findings as they are made, since the next check may take a while.
class Report {
 public:
  void section(std::string_view title) { std::cout << title << '\n'; }

  void ok(std::string_view finding) { line("ok", finding); }
  /// Something to know, which does not keep Cruller from working.
  void note(std::string_view finding, std::string_view remedy = "") { advise("note", finding, remedy); }
  void problem(std::string_view finding, std::string_view remedy) {
    ++problems_;
    advise("PROBLEM", finding, remedy);
  }
  void problemIf(bool matters, std::string_view finding, std::string_view remedy) {
    matters ? problem(finding, remedy) : note(finding, remedy);
  }

  [[nodiscard]] unsigned problems() const { return problems_; }

 private:
  static void line(std::string_view label, std::string_view text) {
    for (const std::string_view part : split(text, '\n'))
      std::cout << format("  {:8} {}\n", std::exchange(label, ""), part) << std::flush;
  }
  static void advise(std::string_view label, std::string_view finding, std::string_view remedy) {
    line(label, finding);
    line("remedy", remedy);
  }

  unsigned problems_ = 0;
};

}  // namespace cruller::tools::doctor
