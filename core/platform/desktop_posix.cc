#include <array>

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "absl/strings/match.h"
#include "core/platform/desktop.h"
#include "core/platform/process.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace keyreel {
namespace {

std::string Opener() {
  if (std::string chosen = EnvironmentVariable("BROWSER"); !chosen.empty()) return chosen;
#ifdef __APPLE__
  return "open";
#else
  return EnvironmentVariable("DISPLAY").empty() && EnvironmentVariable("WAYLAND_DISPLAY").empty() ? "" : "xdg-open";
#endif
}

}  // namespace

bool OpenInBrowser(const std::string& url) {
  std::string program = Opener();
  if (program.empty() || !(absl::StartsWith(url, "http://") || absl::StartsWith(url, "https://"))) return false;
  std::string argument = url;
  const std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
  // A browser outlives this process, and must not keep its pipes open.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  const int error = posix_spawnp(nullptr, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0;
}

}  // namespace keyreel
