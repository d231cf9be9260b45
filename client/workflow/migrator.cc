#include "client/workflow/migrator.h"

#include <utility>

#include "client/workflow/import_plan.h"
#include "client/workflow/recipe.h"
#include "client/workflow/shipment.h"
#include "client/workflow/storing.h"
#include "core/edit/joint_match.h"
#include "core/model/folder_options.h"
#include "core/model/id.h"
#include "core/model/reference_walk.h"
#include "core/platform/status.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

std::string AssetOf(const std::string& id) { return VersionId(AssetNumber(id), 0); }

v1::ImportOptions WithoutMesh() {
  v1::ImportOptions options;
  options.set_mesh(false);
  return options;
}

// So that a file which was bound to the old joints binds to the new.
void AddRenames(const Migration& migration, v1::ImportOptions& options) {
  const Skeleton& before = migration.before();
  JointRenames entries = ParseRenames({options.rename().begin(), options.rename().end()}).value_or(JointRenames());
  for (auto entry = entries.begin(); entry != entries.end();) {
    const std::vector<int> found = FindJoints(before, entry->second);
    const std::string old_name = found.size() == 1 ? before.joints[found.front()].name : entry->second;
    if (FindJoints(migration.after(), entry->second).empty()) entry->second = NewName(migration.renames(), old_name);
    entry = FindJoints(migration.after(), entry->second).empty() ? entries.erase(entry) : std::next(entry);
  }
  for (const auto& [old_name, new_name] : migration.renames()) {
    // A file may have any namespace, and a change of namespace alone needs no entry.
    const std::string plain(NamespaceLevels(old_name).back());
    if (plain != NamespaceLevels(new_name).back())
      entries.emplace(FindJoints(before, plain).size() == 1 ? plain : old_name, new_name);
  }
  options.clear_rename();
  for (const auto& [from, to] : entries) options.add_rename(absl::StrCat(from, "=", to));
}

}  // namespace

absl::StatusOr<PlannedUpload> Migrator::PlanSkeleton(Session& session) const {
  const auto& [info, bundle, offline] = plan_.skeleton;
  if (plan_.skeleton_is_done) return Settled(info);
  std::vector<std::string> warnings = plan_.migration.warnings();
  PlannedUpload upload{info.name(), AssetOf(info.id()), {plan_.migration.after(), plan_.new_mesh}};
  if (!plan_.new_mesh) {
    KEYREEL_ASSIGN_OR_RETURN(upload.bundle.mesh,
                             About(info.name(), plan_.migration.Carry(bundle.mesh, bundle.skeleton, warnings)));
  }
  session.WarnAll(warnings, info.name());
  if (dry_run_) return Settled(info, v1::OUTCOME_CHANGED);
  upload.options = {.base = info.id(), .exact = true, .replace = true};
  upload.options.provenance.set_message(plan_.message);
  return upload;
}

absl::StatusOr<PlannedUpload> Migrator::PlanAsset(Session& session, const v1::VersionInfo& info) {
  std::vector<std::string> warnings;
  absl::StatusOr<PlannedUpload> upload = About(info.name(), Carry(session, info, warnings));
  if (upload.ok()) session.WarnAll(warnings, info.name());
  return upload;
}

absl::StatusOr<PlannedUpload> Migrator::Carry(Session& session, const v1::VersionInfo& info,
                                              std::vector<std::string>& warnings) {
  const Migration& migration = plan_.migration;
  const bool is_mesh = info.type() == v1::ASSET_TYPE_MESH;
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const Asset asset, client.Get(AssetOf(info.id()), {.mesh = is_mesh}));
  // The default mesh goes with its skeleton.
  if (asset.info.id() != info.id() && asset.info.skeleton() == skeleton_)
    return Settled(asset.info, v1::OUTCOME_CHANGED);
  const Skeleton& from = asset.bundle.skeleton;
  KEYREEL_ASSIGN_OR_RETURN(const Source pinned, cache_.Load(session, asset.info.skeleton(), WithoutMesh()));
  if (!CheckFit(pinned.document.skeleton, migration.before()).ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat("it is on other joints than those that this migration starts from. Carry it over with: ",
                     "keyreel skeleton migrate ", asset.info.skeleton(), ", and the renames since that version."));
  }
  PlannedUpload upload{info.name(), AssetOf(info.id()), asset.bundle, AsEditOf(asset.info)};
  Bundle& bundle = upload.bundle;
  bundle.skeleton = migration.after();
  if (is_mesh) {
    KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, migration.Carry(asset.bundle.mesh, from, warnings));
    if (!bundle.mesh) return Invalid("all of it follows only joints that are removed. Delete it, or upload another.");
  } else if (asset.bundle.clip) {
    KEYREEL_ASSIGN_OR_RETURN(bundle.clip, migration.Carry(*asset.bundle.clip, from, warnings));
    KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, CarryOwnMesh(session, asset.info, from, warnings));
    KEYREEL_RETURN_IF_ERROR(DescribeMigrated(client, asset, upload.options.provenance));
  } else {
    bundle.composition = migration.CarryComposition(asset.bundle);
  }
  KEYREEL_RETURN_IF_ERROR(MovePins(session, info, bundle, warnings));
  if (dry_run_) return Settled(asset.info, v1::OUTCOME_CHANGED);
  if (bundle.clip) bundle.clip->complete = true;
  upload.options.skeleton = skeleton_;
  upload.options.provenance.set_message(plan_.message);
  return upload;
}

absl::StatusOr<bool> Migrator::IsOnNewJoints(Session& session, const v1::VersionInfo& info) {
  if (AssetNumber(info.skeleton()) != AssetNumber(skeleton_)) return false;
  KEYREEL_ASSIGN_OR_RETURN(const Source pinned, cache_.Load(session, info.skeleton(), WithoutMesh()));
  return pinned.document.skeleton.joints == plan_.migration.after().joints;
}

// Its mesh's newest version if that was migrated, since storing an older one again would make that the newest.
absl::StatusOr<MeshPtr> Migrator::CarryOwnMesh(Session& session, const v1::VersionInfo& info, const Skeleton& from,
                                               std::vector<std::string>& warnings) {
  if (info.mesh().empty()) return MeshPtr();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  if (const absl::StatusOr<v1::VersionInfo> newest = client.Describe(AssetOf(info.mesh())); newest.ok()) {
    KEYREEL_ASSIGN_OR_RETURN(const bool migrated, IsOnNewJoints(session, *newest));
    if (migrated) {
      KEYREEL_ASSIGN_OR_RETURN(const Source mesh, cache_.Load(session, newest->id()));
      return mesh.document.mesh;
    }
  }
  KEYREEL_ASSIGN_OR_RETURN(const Asset whole, client.Get(info.id()));
  return plan_.migration.Carry(whole.bundle.mesh, from, warnings);
}

absl::Status Migrator::MovePins(Session& session, const v1::VersionInfo& info, Bundle& bundle,
                                std::vector<std::string>& warnings) {
  if (bundle.clip && bundle.clip->settings.has_preview_pose_asset() && plan_.loses_preview.contains(info.id())) {
    bundle.clip->settings.clear_preview_pose_asset();
    warnings.emplace_back("its preview_pose_asset is made from it, so that is cleared. Set it again.");
  }
  if (FindReferences(bundle).empty()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  std::set<std::string> told;
  KEYREEL_RETURN_IF_ERROR(ChangeReferences(bundle, [&](v1::Reference& reference, Use use) -> absl::Status {
    if (use == Use::kRecord) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo pinned, About("what it uses", client.Describe(reference.id())));
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo newest, client.Describe(AssetOf(reference.id())));
    KEYREEL_ASSIGN_OR_RETURN(const bool migrated, IsOnNewJoints(session, newest));
    if (AssetNumber(pinned.skeleton()) != AssetNumber(skeleton_)) return absl::OkStatus();
    if ((migrated || dry_run_) && newest.version() > pinned.version() + (migrated ? 1 : 0) &&
        told.insert(pinned.id()).second) {
      warnings.push_back(absl::StrCat("it pinned version ", pinned.version(), " of ", pinned.name(),
                                      ", and moves on to the newest, as only that is migrated."));
    }
    if (dry_run_) return absl::OkStatus();
    if (!migrated) {
      if (CheckFit(*bundle.dependencies.at(reference.digest())->skeleton, bundle.skeleton).ok())
        return absl::OkStatus();
      return absl::FailedPreconditionError(
          absl::StrCat("it uses ", pinned.name(), ", which is not migrated. Mend that first."));
    }
    reference.set_id(newest.id());
    reference.set_digest(newest.digest());
    return absl::OkStatus();
  }));
  return dry_run_ ? absl::OkStatus() : Link(session, bundle);
}

absl::Status Migrator::DescribeMigrated(const Client& client, const Asset& asset, v1::Provenance& provenance) const {
  const v1::Provenance& before = asset.info.provenance();
  if (before.has_recipe()) {
    *provenance.mutable_recipe() = before.recipe();
    *provenance.mutable_recipe()->add_steps() = MigrationStep(plan_.migration, skeleton_);
  }
  if (before.source_digest().empty()) return absl::OkStatus();
  v1::ImportOptions& options = *provenance.mutable_import_options();
  options.set_skeleton(skeleton_);
  AddRenames(plan_.migration, options);
  if (before.import_version() == 0) return absl::OkStatus();
  // With other options it counts as an import, which the next would replace. That must not befall edited keys.
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<Bundle> imported, ImportIfEdited(client, asset));
  if (imported) provenance.set_import_version(before.import_version());
  return absl::OkStatus();
}

absl::Status Migrator::UpdateFolders(Session& session) const {
  if (dry_run_) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const std::string& skeleton = plan_.skeleton.info.name();
  KEYREEL_ASSIGN_OR_RETURN(v1::Project project, client.GetProject(ProjectOf(skeleton)));
  const v1::ProjectSettings before = project.settings();
  std::vector<std::string> changed;
  for (v1::Folder& folder : *project.mutable_settings()->mutable_folders()) {
    const std::string name = absl::StrCat(project.name(), folder.path().empty() ? "" : "/", folder.path());
    const v1::ImportOptions& own = folder.import_options();
    v1::ImportOptions options = WithFolderOptions(before, name, {});
    if (NameKey(options.skeleton()) != NameKey(skeleton) || (!own.has_skeleton() && own.rename().empty())) continue;
    const std::string old_options = options.SerializeAsString();
    AddRenames(plan_.migration, options);
    if (options.SerializeAsString() == old_options) continue;
    *folder.mutable_import_options()->mutable_rename() = options.rename();
    changed.push_back(name);
  }
  if (changed.empty()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(About("the renames for its folders", client.UpdateProject(project).status()));
  for (const std::string& name : changed)
    session.Note(name + " remembers the renames, for files that have the old names.");
  return absl::OkStatus();
}

}  // namespace keyreel
