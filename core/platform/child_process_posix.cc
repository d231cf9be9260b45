#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "absl/time/clock.h"
#include "core/platform/child_process.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

absl::Status Failure(absl::string_view what, int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
          absl::StrCat(what, ": ", std::generic_category().message(error), ".")};
}

// Neither end survives an exec, or takes the place of a standard stream that this process has closed.
class Pipe {
 public:
  Pipe() {
    std::array<int, 2> made{};
    if (pipe(made.data()) != 0) return;
    for (size_t end = 0; end < 2; ++end) {
      ends_[end] = fcntl(made[end], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(made[end]);
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    CloseWriter();
    if (reader() >= 0) close(reader());
  }

  bool ok() const { return reader() >= 0 && writer() >= 0; }
  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void CloseWriter() {
    if (writer() >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_ = {-1, -1};
};

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

template <typename Resource>
bool Lower(Resource resource, uint64_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return false;
  limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_cur, most);
  return setrlimit(resource, &limit) == 0;
}

void CloseOtherFilesOnExec() {
  constexpr int kFirst = STDERR_FILENO + 1;
#ifdef CLOSE_RANGE_CLOEXEC
  if (close_range(kFirst, ~0U, CLOSE_RANGE_CLOEXEC) == 0) return;
#endif
  constexpr int kUsualMost = 4096;
  for (int file = kFirst; file < kUsualMost; ++file) fcntl(file, F_SETFD, FD_CLOEXEC);
}

// Runs between fork and exec, where another thread may have held any lock, so it makes only system calls.
bool Confine([[maybe_unused]] pid_t parent, int messages, uint64_t memory_bytes) {
#ifdef __linux__
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return false;
#endif
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const int nothing = open("/dev/null", O_RDONLY);
  if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0) return false;
  if (dup2(messages, STDOUT_FILENO) < 0 || dup2(messages, STDERR_FILENO) < 0) return false;
  CloseOtherFilesOnExec();
  return Lower(RLIMIT_CORE, 0) && Lower(RLIMIT_AS, memory_bytes);
}

// Keeps the end of what arrives within `wait`. Gives false once there can be no more.
bool ReadSome(int file, std::chrono::milliseconds wait, size_t most, std::string& text) {
  pollfd waiting = {file, POLLIN, 0};
  if (poll(&waiting, 1, static_cast<int>(wait.count())) <= 0) return true;
  // As much as a pipe holds, so that one read empties it.
  std::string buffer(size_t{64} << 10, '\0');
  const ssize_t count = read(file, buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  text.append(buffer, 0, static_cast<size_t>(count));
  if (text.size() > most) text.erase(0, text.size() - most);
  return true;
}

absl::StatusOr<ChildResult> Await(pid_t child, int messages, const ChildLimits& limits) {
  const Clock::time_point start = Clock::now();
  ChildResult result;
  int status = 0;
  for (bool open = true;;) {
    const bool late = absl::FromChrono(Clock::now() - start) >= limits.time || (limits.abandoned && limits.abandoned());
    if (late) kill(child, SIGKILL);
    const pid_t ended = waitpid(child, &status, late ? 0 : WNOHANG);
    if (ended < 0 && errno != EINTR) return Failure("cannot wait for a child process", errno);
    if (ended == child) {
      ReadSome(messages, std::chrono::milliseconds(0), limits.message_bytes, result.messages);
      result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      if (!WIFEXITED(status)) result.end = late ? ChildResult::End::kTimedOut : ChildResult::End::kCrashed;
      return result;
    }
    if (open) {
      open = ReadSome(messages, std::chrono::milliseconds(20), limits.message_bytes, result.messages);
    } else {
      absl::SleepFor(absl::Milliseconds(1));
    }
  }
}

fs::path LinkToSelf() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  auto size = static_cast<uint32_t>(path.size());
  return _NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : "";
#else
  std::error_code ignored;
  // Only its folder is followed further, as an upgrade may have removed the program itself.
  return fs::read_symlink("/proc/self/exe", ignored);
#endif
}

}  // namespace

absl::StatusOr<ChildResult> RunChild(const fs::path& program, const std::vector<std::string>& arguments,
                                     const ChildLimits& limits) {
  std::vector<std::string> words = {program.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> environment;
  for (const char* name : {"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}) {
    const std::string value = EnvironmentVariable(name);
    if (!value.empty()) environment.push_back(absl::StrCat(name, "=", value));
  }
  const std::vector<char*> argv = Pointers(words);
  const std::vector<char*> envp = Pointers(environment);
  const std::string what = absl::StrCat("cannot start ", program.string());
  Pipe messages;
  Pipe start_error;
  if (!messages.ok() || !start_error.ok()) return Failure(what, EMFILE);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) return Failure(what, errno);
  if (child == 0) {
    if (Confine(parent, messages.writer(), limits.memory_bytes)) execve(argv[0], argv.data(), envp.data());
    const int error = errno;
    [[maybe_unused]] const ssize_t written = write(start_error.writer(), &error, sizeof error);
    _exit(EXIT_FAILURE);
  }
  messages.CloseWriter();
  start_error.CloseWriter();
  absl::StatusOr<ChildResult> result = Await(child, messages.reader(), limits);
  pollfd waiting = {start_error.reader(), POLLIN, 0};
  int error = 0;
  if (poll(&waiting, 1, 0) > 0 && read(start_error.reader(), &error, sizeof error) > 0) return Failure(what, error);
  return result;
}

absl::StatusOr<fs::path> SiblingProgram(absl::string_view name) {
  std::error_code error;
  const fs::path self = fs::weakly_canonical(LinkToSelf(), error);
  if (self.empty()) return Failure("cannot find where this program is", ENOENT);
  return self.parent_path() / std::string(name);
}

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::Create() {
  const std::string chosen = EnvironmentVariable("TMPDIR");
  const fs::path base = chosen.empty() ? "/tmp" : chosen;
  std::string path = (base / "keyreel-XXXXXX").string();
  if (mkdtemp(path.data()) == nullptr) {
    const std::string cause = std::generic_category().message(errno);
    return absl::FailedPreconditionError(absl::StrCat("cannot make a temporary folder in ", base.string(), ": ", cause,
                                                      ". Set TMPDIR to a folder that you can write to."));
  }
  return std::unique_ptr<WorkFolder>(new WorkFolder(path));
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace keyreel
