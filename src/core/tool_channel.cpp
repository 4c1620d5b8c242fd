#include "src/core/tool_channel.hpp"

#include "records/journal.hpp"
#include "support/settings.hpp"

namespace cruller::core {

ToolChannel checkTool(settings::kCheck);
ToolChannel traceTool(settings::kTrace);
ToolChannel captureTool(settings::kCapture);

ToolChannel::ToolChannel(const Setting& setting) : folder_(setting.text()) {}

void ToolChannel::write(const records::Record& record) { journal_.get(folder_).write(record); }

}  // namespace cruller::core
