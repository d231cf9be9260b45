// keyreel.lock: all that the files of a synced folder were made from. docs/reference/shipping.md has its form.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

// What the bytes of a file depend on, beside its versions.
struct SyncBuild {
  // Of Keyreel.
  std::string release;
  // The identity of the store that the IDs belong to.
  std::string store;
  // An extension without its dot.
  std::string format;
  // Empty unless the files are cooked.
  std::string platform;
  bool mesh = true;
  // The project's presets and platforms, as JSON.
  std::string presets = "{}";

  bool operator==(const SyncBuild&) const = default;
};

// A skeleton's newest version, by its asset's number. 0 if that could not be told.
using NewestSkeletons = std::map<int64_t, uint32_t>;

struct LockedFile {
  // From the synced folder, with forward slashes.
  std::string file;
  // The rest of the asset's path.
  std::string name;
  // Such as keyreel://42@3.
  std::string id;
  std::string digest;
  NewestSkeletons skeletons;
  // An index into the lock's builds.
  size_t build = 0;
  // Of the file, in hex.
  std::string sha256;

  bool operator==(const LockedFile&) const = default;
};

struct SyncLock {
  std::string folder;
  std::string label;
  // The last sync's, and then those of any files that it could not make again.
  std::vector<SyncBuild> builds;
  std::vector<LockedFile> files;

  bool operator==(const SyncLock&) const = default;
};

// The result has a build, and its files are distinct and inside the folder.
absl::StatusOr<SyncLock> ParseSyncLock(absl::string_view text);

// With a line for each file, so that a change to one is a change to one line.
std::string FormatSyncLock(const SyncLock& lock);

}  // namespace keyreel
