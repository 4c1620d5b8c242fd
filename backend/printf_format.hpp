#pragma once

#include <string>
#include <string_view>

namespace cruller::backend {

/// The conversion letter for each value that an OpenCL C format takes: "%5d %v4hlf%%" gives "df".
std::string printfConversions(std::string_view format);

/// The text of the records (see abi.h) that kernels left in a printf buffer, whatever the process's locale. A
/// conversion that is malformed, or does not suit its value, is printed as written.
std::string formatPrintfRecords(std::string_view records);

}  // namespace cruller::backend
