// The folder on disk that a sync keeps, and its record of the files that were written there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "core/platform/file.h"

namespace keyreel {

// Each `file` is a path for which IsShippedPath holds, and each hash a SHA-256 in hex. It follows no link.
class SyncedDirectory {
 public:
  // Whether it has been opened before.
  static bool Exists(const std::filesystem::path& path);
  // Makes the folder if need be. Gives ABORTED while another sync has it open.
  static absl::StatusOr<std::unique_ptr<SyncedDirectory>> Open(const std::filesystem::path& path);

  // The hash of what is there, or nothing. A recorded file is read only if its size or time has changed.
  absl::StatusOr<std::string> Look(const std::string& file);

  // The hash that it had when a sync last wrote or kept it, or nothing.
  std::string Recorded(const std::string& file) const;
  std::vector<std::string> RecordedFiles() const;

  // Records a file that is as it should be, and that Look has just been asked about.
  absl::Status Keep(const std::string& file, const std::string& hash);

  // Where any thread may write a file for Place.
  std::filesystem::path StagingPath(size_t number, const std::string& format) const;
  // Moves it into place, whole. It is recorded first, so that an interrupted sync still knows it for its own.
  absl::Status Place(const std::filesystem::path& staged, const std::string& file, const std::string& hash);

  // Along with the folders that this leaves empty.
  absl::Status Remove(const std::string& file);
  void Forget(const std::string& file);

  // Tidies the record and the staged files.
  absl::Status Close();

 private:
  struct Stamp {
    std::string hash;
    uint64_t size = 0;
    int64_t time = 0;
  };

  explicit SyncedDirectory(std::filesystem::path path);

  static Stamp StampOf(const std::filesystem::path& path, const std::string& hash);
  static std::string LineOf(const std::string& file, const Stamp& stamp);
  void ReadStamps();
  absl::Status Record(const std::string& file, const Stamp& stamp);
  absl::Status CheckFolders(const std::string& file);

  std::filesystem::path path_;
  std::filesystem::path own_;
  std::unique_ptr<FileLock> lock_;
  absl::flat_hash_map<std::string, Stamp> stamps_;
  // The files whose stamps were found to hold.
  absl::flat_hash_set<std::string> current_;
  absl::flat_hash_set<std::string> plain_folders_;
  std::ofstream log_;
  bool changed_ = false;
};

}  // namespace keyreel
