#include "tools/doctor/probe.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "benchmark/target.hpp"
#include "support/file.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): the doctor has one thread, and so has each child when it starts.

namespace cruller::tools::doctor {
namespace {

constexpr unsigned kPatienceSeconds = 120;
// Unusual ones, so that a driver which calls exit is not taken to have answered.
constexpr int kAnswered = 100;
constexpr int kThrew = 101;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::string contentsOf(const File& file) {
  std::string bytes(lseek(file.descriptor(), 0, SEEK_END), '\0');
  checked(static_cast<int>(pread(file.descriptor(), bytes.data(), bytes.size(), 0)), "pread");
  return bytes;
}

int answerInChild(FunctionRef<Fields()> ask, const File& answer) {
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  alarm(kPatienceSeconds);
  try {
    std::string text;
    for (const std::string& field : ask()) text += field + '\0';
    return answer.append(text) ? kAnswered : EXIT_FAILURE;
  } catch (const std::exception& error) {
    return answer.append(bench::describe(error)) ? kThrew : EXIT_FAILURE;
  }
}

}  // namespace

std::vector<std::string_view> Probe::driverLog() const {
  constexpr std::string_view kPrefix = "cruller: ";
  std::vector<std::string_view> messages;
  for (const std::string_view line : split(printed, '\n')) {
    if (line.starts_with(kPrefix)) messages.push_back(line.substr(kPrefix.size()));
  }
  return messages;
}

Probe probe(FunctionRef<Fields()> ask, const char* logLevel) {
  const File answer(checked(memfd_create("answer", MFD_CLOEXEC), "memfd_create"));
  const File printed(checked(memfd_create("printed", MFD_CLOEXEC), "memfd_create"));
  std::cout.flush();
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    dup2(printed.descriptor(), STDOUT_FILENO);
    dup2(printed.descriptor(), STDERR_FILENO);
    setenv(settings::kLog.name, logLevel, 1);
    _exit(answerInChild(ask, answer));
  }
  int status = 0;
  checked(waitpid(child, &status, 0), "waitpid");

  Probe result{{}, {}, contentsOf(printed)};
  if (WIFSIGNALED(status)) {
    result.failure = WTERMSIG(status) == SIGALRM ? format("it gave no answer in {} seconds", kPatienceSeconds)
                                                 : format("it crashed ({})", strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) == kThrew) {
    result.failure = contentsOf(answer);
  } else if (WEXITSTATUS(status) != kAnswered) {
    result.failure = format("it ended the process, with status {}", WEXITSTATUS(status));
  } else {
    std::istringstream fields(contentsOf(answer));
    for (std::string field; std::getline(fields, field, '\0');) result.answer.push_back(field);
  }
  return result;
}

void* openLibrary(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

void* symbolOf(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return symbol;
}

std::string fileOf(const void* symbol) {
  Dl_info place{};
  return dladdr(symbol, &place) != 0 ? std::filesystem::weakly_canonical(place.dli_fname).string() : "an unknown file";
}

}  // namespace cruller::tools::doctor

// NOLINTEND(concurrency-mt-unsafe)
