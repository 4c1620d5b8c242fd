#include "support/process.hpp"

#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>

#include "support/function_ref.hpp"
#include "support/numeric.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

// The linker defines this at the start of the binary being linked: the ELF header, and all that follows it.
extern "C" const unsigned char __ehdr_start[];  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace cruller {

uint32_t forkGeneration = 0;

namespace {

[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { ++forkGeneration; });

/// Visits `file` in this process's cgroup and in each one above it, since any of them may hold the tightest limit.
void forEachCgroup(const char* file, FunctionRef<void(std::istream&)> visit) {
  std::ifstream membership("/proc/self/cgroup");
  for (std::string line; std::getline(membership, line);) {
    if (!line.starts_with("0::")) continue;
    for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
      std::ifstream limit("/sys/fs/cgroup" / group.relative_path() / file);
      visit(limit);
      if (!group.has_relative_path()) break;
    }
  }
}

std::string readBuildId() {
  const unsigned char* base = __ehdr_start;
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(base);
  std::string id;
  for (const auto& segment : std::span(reinterpret_cast<const ElfW(Phdr)*>(base + header.e_phoff), header.e_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // Notes lie in the first loaded segment, where file offsets and addresses advance together.
    for (size_t at = segment.p_offset; at < segment.p_offset + segment.p_filesz;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(base + at);
      const size_t content = at + sizeof *note + roundUp(note->n_namesz, 4);
      if (note->n_type == NT_GNU_BUILD_ID) {
        for (const unsigned byte : std::span(base + content, note->n_descsz)) id += format("{:02x}", byte);
      }
      at = content + roundUp(note->n_descsz, 4);
    }
  }
  return id;
}

}  // namespace

const std::string& buildId() {
  static const std::string id = readBuildId();
  return id;
}

unsigned usableProcessors() {
  static const unsigned count = [] {
    cpu_set_t allowed;
    uint64_t usable = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                                 : sysconf(_SC_NPROCESSORS_ONLN);
    forEachCgroup("cpu.max", [&](std::istream& limit) {
      uint64_t quota = 0;
      uint64_t period = 0;
      if (limit >> quota >> period && period > 0) usable = std::min(usable, divideUp(quota, period));
    });
    return static_cast<unsigned>(std::clamp<uint64_t>(settings::kThreads.number().value_or(usable), 1, CPU_SETSIZE));
  }();
  return count;
}

uint64_t usableMemoryBytes() {
  uint64_t usable = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  forEachCgroup("memory.max", [&](std::istream& limit) {
    if (uint64_t bytes = 0; limit >> bytes) usable = std::min(usable, bytes);
  });
  return usable;
}

}  // namespace cruller
