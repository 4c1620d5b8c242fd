#pragma once

#include <vector>

#include "records/journal.hpp"
#include "support/settings.hpp"

namespace cruller::tools {

/// Runs an application with one of the driver's tools turned on, and a temporary folder for its journal.
class Application {
 public:
  /// `tool` is the setting that names the folder.
  Application(std::vector<std::string> command, const Setting& tool);
  ~Application();
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;

  /// Gives the application another of the driver's settings.
  static void set(const Setting& setting, const std::string& value);

  /// Returns its exit status as a shell would, and throws Failure as a shell would if it cannot be started. Signals
  /// sent to this process are passed on. `meanwhile` is called a few times a second.
  int run(FunctionRef<void()> meanwhile = [] {});

  /// Visits the records that have come since the last call. Problems are printed instead.
  void readJournal(records::JournalReader::Visitor visit);
  [[nodiscard]] bool hadProblems() const { return hadProblems_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::vector<std::string> command_;
  std::filesystem::path folder_;
  records::JournalReader journal_;
  bool hadProblems_ = false;
};

/// For when the journal has nothing.
inline constexpr std::string_view kWrongPlatformHint =
    "if it chose another platform, set OCL_ICD_VENDORS so that it finds only cruller.icd";

}  // namespace cruller::tools
