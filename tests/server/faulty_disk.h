#pragma once

#include <filesystem>

namespace keyreel {

// While it exists, SQLite's files are on a disk that can fail, fill up or lose power. One at a time.
class FaultyDisk {
 public:
  enum class Fault {
    // One read, write, sync, truncation or deletion fails.
    kError,
    // Every write, from then on.
    kFull,
    // Everything but reads, from then on.
    kPowerCut,
  };

  FaultyDisk();
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  // It strikes after `steps` more of the operations that it can affect.
  static void FailAfter(int steps, Fault fault);
  // Returns whether it struck.
  static bool Mend();

  // Fills `to` with what a power cut now would leave of `from`: each file as it was when it was last synced.
  static void CopySurvivors(const std::filesystem::path& from, const std::filesystem::path& to);
};

}  // namespace keyreel
