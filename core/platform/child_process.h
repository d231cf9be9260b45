// Running another program within limits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace keyreel {

struct ChildLimits {
  // By the clock on the wall.
  absl::Duration time = absl::Minutes(1);
  // Of its address space. Past it, its allocations fail.
  uint64_t memory_bytes = uint64_t{1} << 30;
  size_t message_bytes = 4096;
  // Asked now and then. Once it gives true, the child is killed as if its time were up.
  std::function<bool()> abandoned;
};

struct ChildResult {
  enum class End { kExited, kCrashed, kTimedOut };

  End end = End::kExited;
  // The exit status, or the signal that it crashed with.
  int code = 0;
  // The last `message_bytes` of its standard output and error together.
  std::string messages;
};

// Runs `program`, with no shell, and waits for it. It gets no input, none of this process's open files and none of its
// environment but the library path. It leaves no core dump and, on Linux, dies if this process does. A program that is
// missing is NOT_FOUND. Safe to call from many threads.
absl::StatusOr<ChildResult> RunChild(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                                     const ChildLimits& limits);

// Where a program of this name is if it is beside the running one, after following links to that.
absl::StatusOr<std::filesystem::path> SiblingProgram(absl::string_view name);

// A new temporary folder that only this user may enter. It is removed with this object.
class WorkFolder {
 public:
  static absl::StatusOr<std::unique_ptr<WorkFolder>> Create();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit WorkFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace keyreel
