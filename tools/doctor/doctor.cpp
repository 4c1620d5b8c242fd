#include "tools/commands.hpp"
#include "tools/doctor/checks.hpp"

namespace cruller::tools {

int runDoctor() {
  using namespace doctor;
  const Listing listing = listThroughLoader();
  const std::vector<Adapter> adapters = findAdapters();
  Report report;
  checkLoader(report, listing);
  checkIcdFiles(report, listing);
  checkCuda(report, listing, adapters);
  checkAdapters(report, listing, adapters);
  checkDevices(report, listing);
  checkCache(report);

  const unsigned count = report.problems();
  std::cout << (count == 0 ? "\nNo problems found.\n"
                           : format("\n{} problem{} found.\n", count, count == 1 ? "" : "s"));
  return count == 0 ? 0 : 1;
}

}  // namespace cruller::tools
