#include "core/platform/child_process.h"

#include <csignal>
#include <cstdlib>
#include <fstream>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using End = ChildResult::End;

ChildResult Shell(const std::string& script, const ChildLimits& limits = {}) {
  return Must(RunChild("/bin/sh", {"-c", script}, limits));
}

template <typename Condition>
bool Eventually(const Condition& condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) absl::SleepFor(absl::Milliseconds(10));
  return condition();
}

TEST(ChildProcess, GivesTheExitStatusAndBothStreams) {
  const ChildResult result = Shell("echo out; echo error >&2; exit 7");
  EXPECT_EQ(result.end, End::kExited);
  EXPECT_EQ(result.code, 7);
  EXPECT_EQ(result.messages, "out\nerror\n");
}

TEST(ChildProcess, PassesArgumentsAsTheyAre) {
  EXPECT_EQ(Must(RunChild("/bin/echo", {"a  b", "$HOME;*"}, {})).messages, "a  b $HOME;*\n");
}

TEST(ChildProcess, ReportsACrashWithItsSignal) {
  const ChildResult result = Shell("kill -SEGV $$");
  EXPECT_EQ(result.end, End::kCrashed);
  EXPECT_EQ(result.code, SIGSEGV);
}

TEST(ChildProcess, IsStoppedAtItsTimeLimitWhetherSilentTalkingOrWithItsOutputClosed) {
  for (const char* script : {"exec sleep 100", "while :; do echo more; done", "exec sleep 100 >&- 2>&-"}) {
    const absl::Time start = absl::Now();
    EXPECT_EQ(Shell(script, {.time = absl::Milliseconds(100)}).end, End::kTimedOut) << script;
    EXPECT_LT(absl::Now() - start, absl::Seconds(50));
  }
}

TEST(ChildProcess, HasItsMemoryCappedAndLeavesNoCoreDump) {
  EXPECT_EQ(Shell("ulimit -H -v; ulimit -H -c", {.memory_bytes = 64 << 20}).messages, "65536\n0\n");
}

TEST(ChildProcess, KeepsOnlyTheEndOfWhatItSays) {
  EXPECT_EQ(Shell("seq 100000", {.message_bytes = 13}).messages, "99999\n100000\n");
}

TEST(ChildProcess, GetsNoInputEnvironmentOrOpenFiles) {
  setenv("KEYREEL_TEST_VARIABLE", "set", 1);
  const int file = open("/dev/null", O_RDONLY);
  EXPECT_EQ(
      Shell(absl::StrCat("cat; echo \"[$KEYREEL_TEST_VARIABLE]\"; test -e /dev/fd/", file, " && echo open")).messages,
      "[]\n");
  close(file);
}

TEST(ChildProcess, NamesAProgramThatCannotStart) {
  const TestDirectory folder;
  EXPECT_ERROR(RunChild(folder / "absent", {}, {}), kNotFound, "absent");
  EXPECT_ERROR(RunChild(folder.Write("text", "words"), {}, {}), kFailedPrecondition, "Permission denied");
}

#ifdef __linux__
TEST(ChildProcess, DiesWithItsParent) {
  const TestDirectory folder;
  const pid_t parent = fork();
  if (parent == 0) _exit(Shell(absl::StrCat("echo $$ >'", (folder / "pid").string(), "'; exec sleep 100")).code);
  pid_t child = 0;
  const bool started = Eventually([&] { return static_cast<bool>(std::ifstream(folder / "pid") >> child); });
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  ASSERT_TRUE(started);
  EXPECT_TRUE(Eventually([&] {
    std::string status;
    std::getline(std::ifstream(absl::StrCat("/proc/", child, "/stat")), status);
    return status.empty() || status.find(") Z ") != std::string::npos;
  }));
}
#endif

TEST(SiblingProgram, IsInTheFolderOfTheRunningOne) {
  EXPECT_TRUE(fs::is_regular_file(Must(SiblingProgram("child_process_test"))));
}

TEST(WorkFolder, IsPrivateAndGoesWithItsContents) {
  fs::path path;
  {
    const auto folder = Must(WorkFolder::Create());
    path = folder->path();
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
    std::ofstream(path / "file") << "contents";
  }
  EXPECT_FALSE(fs::exists(path));
}

}  // namespace
}  // namespace keyreel
