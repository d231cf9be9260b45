// What a synced folder is to hold.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "client/workflow/shipment.h"
#include "core/formats/shipping/lock_file.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel {

inline constexpr char kLockFileName[] = "keyreel.lock";

struct SyncOptions {
  std::string folder;
  std::filesystem::path directory;
  // Give the lock file's versions, and leave it as it is. Then what is left empty below comes from there.
  bool locked = false;
  // An extension, with or without its dot.
  std::string format;
  std::string label;
  std::string platform;
  bool no_mesh = false;
  // Of the running program.
  std::string release;
};

// The directory's lock file, if it has one. Refuses one that the options do not go with.
absl::StatusOr<std::optional<SyncLock>> ReadSyncLock(const SyncOptions& options);

// The lock of the folder as it now is on the server, with one build. Its files have only their paths, names and IDs,
// and two may want one path. It makes no call for each clip.
absl::StatusOr<SyncLock> PlanSync(Session& session, const SyncOptions& options, const std::optional<SyncLock>& last);

absl::StatusOr<v1::ProjectSettings> PresetsOf(const SyncBuild& build);

}  // namespace keyreel
