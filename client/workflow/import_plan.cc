#include "client/workflow/import_plan.h"

#include "absl/strings/match.h"
#include "client/workflow/shipment.h"
#include "client/workflow/storing.h"
#include "core/edit/recut.h"
#include "core/formats/import_options.h"
#include "core/formats/table.h"
#include "core/model/folder_options.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// What Keyreel itself holds has been through a folder's options, and would be scaled or cut a second time.
bool IsForeignFile(const std::string& source) {
  if (!IsFile(source)) return false;
  const std::string extension = ExtensionByContent(source);
  return extension != ".keyreel" && extension != ".krc" && extension != ".json";
}

// Whether `version` is an edit of just what `import` would store again.
bool IsEditOf(const v1::VersionInfo& version, const v1::Provenance& import) {
  // A new socket or default mesh changes a skeleton's version.
  const auto comparable = [](v1::ImportOptions options) {
    if (const int64_t number = AssetNumber(options.skeleton()); number != 0) options.set_skeleton(VersionId(number, 0));
    return options.SerializeAsString();
  };
  const v1::Provenance& before = version.provenance();
  return before.import_version() != 0 && before.source_digest() == import.source_digest() &&
         comparable(before.import_options()) == comparable(import.import_options());
}

// Whether to keep `newest` rather than store `fresh`, which a file gave: its keys were edited, and the file gives
// nothing new. Warns of whichever is given up.
absl::StatusOr<bool> KeepsEdits(Session& session, const v1::VersionInfo& newest, const v1::Provenance& import,
                                const Bundle& fresh) {
  if (IsEditOf(newest, import)) return true;
  if (newest.provenance().import_version() == 0 || !fresh.clip || newest.type() != v1::ASSET_TYPE_CLIP) return false;
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const Asset current, client.Get(newest.id(), {.mesh = false}));
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<Bundle> imported, ImportIfEdited(client, current));
  if (!imported) return false;
  if (newest.provenance().source_digest() != import.source_digest()) {
    session.Warn(absl::StrCat(newest.name(),
                              ": its file has changed, and replaces the keys that were edited in version ",
                              newest.version(), ". To keep them, revert to that and use keyreel reimport."));
    return false;
  }
  KEYREEL_ASSIGN_OR_RETURN(const bool same, SameMotion(*imported, {fresh.skeleton, nullptr, fresh.clip}));
  if (!same) {
    session.Warn(newest.name() +
                 ": its keys were edited, so it is not imported again with these other options. "
                 "keyreel reimport with them merges the two, and --replace drops the edits.");
  }
  return true;
}

}  // namespace

absl::StatusOr<std::optional<Bundle>> ImportIfEdited(const Client& client, const Asset& clip) {
  const std::string id = VersionId(AssetNumber(clip.info.id()), clip.info.provenance().import_version());
  KEYREEL_ASSIGN_OR_RETURN(Asset imported, client.Get(id, {.mesh = false}));
  KEYREEL_ASSIGN_OR_RETURN(const bool unedited, SameMotion(imported.bundle, clip.bundle));
  return unedited ? std::nullopt : std::optional(std::move(imported.bundle));
}

Plan PlanImport(const Source& source, const v1::ImportOptions& import, const std::string& name, bool keep_source,
                UploadOptions options) {
  const Document& document = source.document;
  if (absl::Status described = DescribeImport(source, import, keep_source, options); !described.ok())
    return {described};
  // The server lends a skeleton's mesh by itself, and always the newest.
  PlannedUpload upload{.label = source.label,
                       .name = name,
                       .bundle = {document.skeleton, source.mesh_is_borrowed ? nullptr : document.mesh, std::nullopt,
                                  document.composition, document.dependencies},
                       .options = options,
                       .imported = true};
  if (document.clips.empty()) return {upload};
  upload.name_may_clash = document.clips.size() > 1;
  if (upload.name_may_clash) {
    options.character = ToUtf8(absl::StrContains(name, '/') ? LastSegmentOf(name)
                                                            : std::filesystem::path(source.label).stem().string());
  }
  Plan plan;
  plan.reserve(document.clips.size());
  for (const Clip& clip : document.clips) {
    if (upload.name_may_clash) upload.name = absl::StrCat(name, "/", ToNameSegment(clip.name));
    upload.bundle.clip = clip;
    upload.options = ForClip(source, plan.size(), options);
    plan.emplace_back(upload);
  }
  return plan;
}

absl::StatusOr<PlannedUpload> PlanReimport(Session& session, const Asset& newest, const std::string& file,
                                           const v1::ImportOptions& import, bool keep_source, UploadOptions options) {
  KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadReimport(session, newest, file, import));
  // The digest is of the main file alone.
  const bool may_differ = keep_source || !options.ours.empty() || !source.document.side_files.empty() ||
                          import.delete_existing_custom_attribute_curves() ||
                          import.delete_existing_non_curve_custom_attributes() ||
                          import.delete_existing_morph_target_curves();
  options.base = newest.info.id();
  options.reimport = true;
  Plan plan = PlanImport(source, import, VersionId(AssetNumber(newest.info.id()), 0),
                         keep_source || newest.info.provenance().source_kept(), std::move(options));
  // There is nothing to merge, and an edit that changed the joints could not be merged.
  if (plan.front().ok() && !may_differ && IsEditOf(newest.info, plan.front()->options.provenance))
    return Settled(newest.info);
  return std::move(plan.front());
}

absl::Status LibraryImport::Prepare(Session& session, const std::string& destination) {
  if (const absl::Status valid = ValidateImportOptions(WithoutEmptyLists(given_)); !valid.ok())
    return UsageError(valid.message());
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(destination));
  if (id.temporary()) return absl::OkStatus();
  if (id.kind == AssetId::Kind::kNumber) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info, client.Describe(destination));
    stored_name_ = info.name();
  }
  const absl::StatusOr<v1::Project> project =
      client.GetProject(ProjectOf(stored_name_.empty() ? id.text : stored_name_));
  // The upload makes the project, or says better why it may not.
  if (project.ok()) {
    project_ = project->settings();
  } else if (!absl::IsNotFound(project.status()) && !absl::IsPermissionDenied(project.status())) {
    return project.status();
  }
  const v1::ImportOptions options = OptionsIn(destination);
  if (options.skeleton().empty()) return absl::OkStatus();
  absl::Status found = characters_.Load(session, options.skeleton(), options).status();
  if (found.ok() || given_.has_skeleton()) return found;
  return {found.code(), absl::StrCat("the skeleton that the folder of ", destination, " remembers: ", found.message(),
                                     " keyreel folder changes it.")};
}

v1::ImportOptions LibraryImport::OptionsIn(const std::string& name) const {
  return WithFolderOptions(project_, stored_name_.empty() ? name : stored_name_, given_);
}

v1::ImportOptions LibraryImport::OptionsFor(const std::string& source, const std::string& name) const {
  return IsForeignFile(source) ? OptionsIn(name) : WithoutEmptyLists(given_);
}

Plan LibraryImport::Read(Session& session, const std::string& source, const std::string& name, bool keeps_edits) {
  const v1::ImportOptions options = OptionsFor(source, name);
  const absl::StatusOr<std::vector<LoadedPerformer>> performers = LoadPerformers(session, source, options, characters_);
  if (!performers.ok()) return {performers.status()};
  Plan plan;
  for (const auto& [performer, loaded] : *performers) {
    const bool split = !performer.name.empty();
    for (absl::StatusOr<PlannedUpload>& upload :
         loaded.ok() ? PlanImport(*loaded, performer.options, split ? name + "/" + performer.name : name, keep_source_,
                                  options_)
                     : Plan{split ? About(performer.name, loaded.status()) : loaded.status()}) {
      if (upload.ok() && split) upload->name_may_clash = true;
      // The digest is of the main file alone.
      if (upload.ok() && keeps_edits && !keep_source_ && !options_.replace && loaded->document.side_files.empty()) {
        upload->is_met_by = [](Session& own, const PlannedUpload& it, const v1::VersionInfo& newest) {
          return KeepsEdits(own, newest, it.options.provenance, it.bundle);
        };
      }
      plan.push_back(std::move(upload));
    }
  }
  return plan;
}

}  // namespace keyreel
