#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <poll.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "core/platform/process.h"

namespace keyreel {
namespace {

std::array<int, 2> stop_pipe = {-1, -1};

void NoteStopSignal(int /*signal*/) {
  const int saved = errno;
  [[maybe_unused]] const ssize_t written = write(stop_pipe[1], "", 1);
  errno = saved;
}

std::filesystem::path UserDirectory(const char* variable, const char* under_home) {
  if (const std::filesystem::path base = EnvironmentVariable(variable); !base.empty()) return base / "keyreel";
  const std::filesystem::path home = EnvironmentVariable("HOME");
  return home.empty() ? home : home / under_home / "keyreel";
}

}  // namespace

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string LoginName() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : EnvironmentVariable("USER");
}

std::filesystem::path UserCacheDirectory() { return UserDirectory("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path UserConfigDirectory() { return UserDirectory("XDG_CONFIG_HOME", ".config"); }

std::filesystem::path ConfiguredPath(const std::string& text, const std::filesystem::path& folder) {
  if (text.empty()) return {};
  const std::filesystem::path home = EnvironmentVariable("HOME");
  return text.starts_with("~/") && !home.empty() ? home / text.substr(2) : folder / text;
}

int ErrorTerminalWidth() {
  if (isatty(STDERR_FILENO) == 0) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void SurviveFileSizeLimit() { std::signal(SIGXFSZ, SIG_IGN); }

void LowerThreadPriority() {
#ifdef __linux__
  // Elsewhere this would lower the whole process.
  constexpr int kLowest = 19;
  setpriority(PRIO_PROCESS, 0, kLowest);
#endif
}

void StopWithParent() {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

void HoldStopSignals() {
  if (pipe(stop_pipe.data()) != 0) return;
  struct sigaction action {};
  action.sa_handler = NoteStopSignal;
  // A second signal gets the default action, so that a process that is slow to stop can still be interrupted.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool WaitForStopSignal(absl::Duration timeout) {
  pollfd waiting = {stop_pipe[0], POLLIN, 0};
  const auto milliseconds = static_cast<int>(absl::ToInt64Milliseconds(std::min(timeout, absl::Hours(24))));
  int ready = 0;
  do {
    ready = poll(&waiting, 1, milliseconds);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace keyreel
