#include "tools/application.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "tools/commands.hpp"
#include "tools/wording.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): these commands have one thread.

namespace cruller::tools {
namespace {

namespace fs = std::filesystem;

// As shells have them.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr int kFirstSignalStatus = 128;

fs::path makeTemporaryFolder() {
  std::string path = fs::absolute(fs::temp_directory_path()) / "cruller-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + path);
  return path;
}

/// Holds back the signals that would end this process before it has reported, so that they can be waited for.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) sigaddset(&held_, number);
    // If it is ignored, children leave no status.
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  ~HeldSignals() {
    while (next(0).si_signo != 0) {
    }
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  [[nodiscard]] const sigset_t& before() const { return before_; }
  /// Its number is zero if none comes in time.
  [[nodiscard]] siginfo_t next(long milliseconds) const {
    const timespec patience{0, milliseconds * 1'000'000};
    siginfo_t signal{};
    return sigtimedwait(&held_, &signal, &patience) > 0 ? signal : siginfo_t{};
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

pid_t spawn(std::vector<std::string>& command, const sigset_t& mask) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw Failure(error == ENOENT ? kNotFound : kCannotRun, format("cannot run {}: {}", command[0], strerror(error)));
  return child;
}

}  // namespace

Application::Application(std::vector<std::string> command, const Setting& tool)
    : command_(std::move(command)), folder_(makeTemporaryFolder()), journal_(folder_) {
  set(tool, folder_);
}

Application::~Application() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Application::set(const Setting& setting, const std::string& value) { setenv(setting.name, value.c_str(), 1); }

int Application::run(FunctionRef<void()> meanwhile) {
  const HeldSignals signals;
  const pid_t child = spawn(command_, signals.before());
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const siginfo_t signal = signals.next(200);
    if (signal.si_signo == 0) meanwhile();
    // What the terminal sends has reached the application already.
    if (signal.si_signo != 0 && signal.si_code == SI_USER) kill(child, signal.si_signo);
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  meanwhile();
  say(format("{} was ended by a signal: {}", command_[0], strsignal(WTERMSIG(status))));
  return kFirstSignalStatus + WTERMSIG(status);
}

void Application::readJournal(records::JournalReader::Visitor visit) {
  journal_.readNew([&](const records::Process& process, const records::Record& record) {
    if (const auto* problem = std::get_if<records::Problem>(&record)) {
      hadProblems_ = true;
      say(problem->reason);
    } else {
      visit(process, record);
    }
  });
}

}  // namespace cruller::tools

// NOLINTEND(concurrency-mt-unsafe)
