#pragma once

#include <string>

#include "records/records.hpp"
#include "support/process.hpp"

namespace cruller {
struct Setting;
namespace records {
class JournalWriter;
}
}  // namespace cruller

namespace cruller::core {

/// The way to one of the tools that `cruller` runs applications under. Its setting names the folder of a journal, and
/// is read when the driver is loaded.
class ToolChannel {
 public:
  explicit ToolChannel(const Setting& setting);

  [[nodiscard]] bool isOn() const { return !folder_.empty(); }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  void write(const records::Record& record);

 private:
  const std::string folder_;
  PerProcess<records::JournalWriter> journal_;
};

extern ToolChannel checkTool;
extern ToolChannel traceTool;
extern ToolChannel captureTool;

/// Whether programs are built with their source and its line numbers in them.
inline bool keepsSources() { return checkTool.isOn() || captureTool.isOn(); }

}  // namespace cruller::core
