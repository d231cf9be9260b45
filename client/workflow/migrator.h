// The new versions that a skeleton's migration makes.
#pragma once

#include <string>

#include "client/workflow/bulk_store.h"
#include "client/workflow/migration_plan.h"
#include "client/workflow/source_cache.h"

namespace keyreel {

class Migrator {
 public:
  // It refers to `plan`. In a dry run there is no new skeleton to offer an asset on, so each is carried and then
  // Settled.
  Migrator(const MigrationPlan& plan, bool dry_run)
      : plan_(plan), dry_run_(dry_run), skeleton_(plan.skeleton.info.id()) {}

  absl::StatusOr<PlannedUpload> PlanSkeleton(Session& session) const;
  // The ID of the version that this made.
  void SetSkeleton(std::string id) { skeleton_ = std::move(id); }

  // Once the skeleton and the stages before this asset's are stored. Any thread may call it.
  absl::StatusOr<PlannedUpload> PlanAsset(Session& session, const v1::VersionInfo& info);

  // Adds the renames to the folders that bind to the skeleton, so that files with the old names still do.
  absl::Status UpdateFolders(Session& session) const;

 private:
  absl::StatusOr<PlannedUpload> Carry(Session& session, const v1::VersionInfo& info,
                                      std::vector<std::string>& warnings);
  absl::StatusOr<MeshPtr> CarryOwnMesh(Session& session, const v1::VersionInfo& info, const Skeleton& from,
                                       std::vector<std::string>& warnings);
  absl::Status MovePins(Session& session, const v1::VersionInfo& info, Bundle& bundle,
                        std::vector<std::string>& warnings);
  absl::StatusOr<bool> IsOnNewJoints(Session& session, const v1::VersionInfo& info);
  absl::Status DescribeMigrated(const Client& client, const Asset& asset, v1::Provenance& provenance) const;

  const MigrationPlan& plan_;
  const bool dry_run_;
  std::string skeleton_;
  SourceCache cache_;
};

}  // namespace keyreel
