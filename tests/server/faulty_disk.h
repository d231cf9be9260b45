#pragma once

#include <filesystem>

namespace keyreel {

// While it exists, SQLite's files are on a disk that can fill up or lose power. One at a time.
class FaultyDisk {
 public:
  FaultyDisk();
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  // After `operations` more writes and syncs, every one fails with this SQLite code.
  static void FailAfter(int operations, int code);
  // Returns whether any failed.
  static bool Mend();

  // Makes `directory` what a power cut now would leave: each file as it was when it was last synced.
  static void CopySurvivors(const std::filesystem::path& directory);
};

}  // namespace keyreel
