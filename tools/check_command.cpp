#include <iostream>
#include <set>

#include "tools/application.hpp"
#include "tools/commands.hpp"
#include "tools/wording.hpp"

namespace cruller::tools {
namespace {

using records::Fault;

std::string placeOf(const Fault& fault) {
  return fault.file.empty() ? format("kernel '{}'", fault.kernel)
                            : format("{}:{}:{}: kernel '{}'", fault.file, fault.line, fault.column, fault.kernel);
}

std::string accessOf(const Fault& fault) {
  return fault.object.empty() ? format("{} through a stored or computed pointer", fault.access)
                              : format("{} of {}", fault.access, fault.object);
}

void print(const Fault& fault) {
  say(format("{}: out-of-range {}", placeOf(fault), accessOf(fault)));
  if (!fault.lineText.empty()) std::cerr << format("  {:>5} | {}\n", fault.line, printable(fault.lineText));
  const std::string where =
      fault.object.empty()
          ? format("address {:#x}, which is in none of the kernel's memory", static_cast<uint64_t>(fault.offset))
          : format("offset {}, but its size is {}", fault.offset, fault.objectBytes);
  std::cerr << format("  work-item ({}, {}, {}): {} at {}\n", fault.workItem[0], fault.workItem[1], fault.workItem[2],
                      counted(fault.bytes, "byte"), where);
  if (fault.file.empty())
    std::cerr << "  There are no line numbers in SPIR-V, or in a binary made outside the tools.\n";
}

/// Prints each place in the code when it is first heard of, and counts the rest.
class Findings {
 public:
  void add(const records::Record& record) {
    if (const auto* kernel = std::get_if<records::KernelSeen>(&record)) kernels_.insert(kernel->name);
    const auto* fault = std::get_if<Fault>(&record);
    if (fault == nullptr) return;
    const auto [entry, isNew] = totals_.try_emplace(
        {fault->kernel, fault->file, fault->line, fault->column, fault->lineText, fault->object, fault->access},
        *fault);
    if (isNew) {
      print(*fault);
    } else {
      entry->second.count += fault->count;
      entry->second.countIsExact &= fault->countIsExact;
    }
  }

  [[nodiscard]] bool isClean() const { return totals_.empty(); }

  void summarize() const {
    if (kernels_.empty()) {
      say(format("nothing was checked, since the application ran no kernel on Cruller; {}", kWrongPlatformHint));
      return;
    }
    say(format("checked {}: {}", counted(kernels_.size(), "kernel"),
               isClean() ? "no out-of-range access" : "out-of-range accesses in " + counted(totals_.size(), "place")));
    for (const auto& [key, fault] : totals_) {
      std::cerr << printable(format("  {}: {}, {}{}", placeOf(fault), accessOf(fault),
                                    fault.countIsExact ? "" : "at least ", counted(fault.count, "time")))
                << '\n';
    }
  }

 private:
  std::set<std::string> kernels_;
  using Place = std::tuple<std::string, std::string, uint32_t, uint32_t, std::string, std::string, std::string>;
  std::map<Place, Fault> totals_;
};

}  // namespace

int runCheck(const CommandLine& command) {
  Application application(command, settings::kCheck);
  Findings findings;
  const auto read = [&] {
    application.readJournal([&](const records::Process&, const records::Record& record) { findings.add(record); });
  };
  const int status = application.run(read);
  read();
  findings.summarize();
  return status == 0 && (!findings.isClean() || application.hadProblems()) ? 1 : status;
}

}  // namespace cruller::tools
