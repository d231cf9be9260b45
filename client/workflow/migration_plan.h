// What a skeleton's migration will change, before anything is. docs/reference/libraries.md has the rules.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/workflow/source.h"
#include "core/edit/migration.h"

namespace keyreel {

struct MigrationRequest {
  // The skeleton, or an asset that is on it. An old version is migrated to the newest.
  std::string skeleton;
  // A source that has the new skeleton, or empty.
  std::string to;
  v1::ImportOptions reading;
  JointChanges changes;
  // Also what is under PROJECT/developers.
  bool developers = false;
  std::string message;
};

struct MigrationPlan {
  Migration migration;
  // The skeleton's newest version.
  Asset skeleton;
  // That is the new skeleton already, as it is when a migration is run again.
  bool skeleton_is_done = false;
  // The new skeleton's own, or null.
  MeshPtr new_mesh;
  std::string message;
  // The assets on the old joints. Each stage uses only those before it, and the first has the meshes.
  std::vector<std::vector<v1::VersionInfo>> stages;
  // Those whose preview pose asset uses them in turn, so that neither could go first.
  std::set<std::string> loses_preview;
  // How many are on the new joints, or play on them as they are.
  size_t settled = 0;
};

absl::StatusOr<MigrationPlan> PlanMigration(Session& session, const MigrationRequest& request);

}  // namespace keyreel
