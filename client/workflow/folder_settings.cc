#include "client/workflow/folder_settings.h"

#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/workflow/retargeting.h"
#include "client/workflow/source_paths.h"
#include "core/formats/import_options.h"
#include "core/model/folder_options.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status Forget(const std::string& option, v1::ImportOptions& options) {
  if (option == "all") {
    options.Clear();
    return absl::OkStatus();
  }
  const google::protobuf::Descriptor& type = *v1::ImportOptions::GetDescriptor();
  const std::string name = absl::StrReplaceAll(absl::StripPrefix(absl::StripPrefix(option, "--"), "no-"), {{"_", "-"}});
  std::vector<std::string> known;
  for (int index = 0; index < type.field_count(); ++index) {
    known.push_back(absl::StrReplaceAll(type.field(index)->name(), {{"_", "-"}}));
    if (known.back() != name) continue;
    v1::ImportOptions::GetReflection()->ClearField(&options, type.field(index));
    return absl::OkStatus();
  }
  return UsageError(
      absl::StrCat(Quoted(option), " is not an import option. The nearest is ", Nearest(name, known), "."));
}

// What every teammate can find it by: a file's path from the source root, or the name of the skeleton that an asset is
// on, which then stands for that skeleton's newest version.
absl::StatusOr<std::string> LastingName(Session& session, const std::string& text, const v1::ImportOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(const Source source, SourceCache().Load(session, text, options));
  if (!source.info) {
    std::string path = RecordedPath(source.source_root, source.label);
    if (std::filesystem::path(path).is_absolute())
      session.Warn(path + " is outside the source root, so a teammate may not find it. Upload it, and give its name.");
    return path;
  }
  if (source.info->has_expire_time()) return UsageError(text + " will expire. Upload it, and give its name.");
  if (source.info->skeleton().empty()) return source.info->name();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo skeleton, client.Describe(source.info->skeleton()));
  return skeleton.name();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadRenames(const std::string& path) {
  KEYREEL_ASSIGN_OR_RETURN(const JointMap map, ReadJointMap(path));
  std::vector<std::string> renames;
  for (const JointPair& pair : map) {
    if (!pair.source.empty() && !pair.target.empty()) renames.push_back(absl::StrCat(pair.source, "=", pair.target));
  }
  if (renames.empty()) return Invalid(path, ": no row has both a source and a target. Fill it in.");
  return renames;
}

absl::StatusOr<v1::ProjectSettings> ChangeFolder(Session& session, const std::string& folder,
                                                 const FolderSettingsChange& change) {
  v1::ImportOptions given = change.options;
  if (!change.map.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<std::string> renames, ReadRenames(change.map));
    given.mutable_rename()->Add(renames.begin(), renames.end());
  }
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  absl::StatusOr<v1::Project> project = client.GetProject(ProjectOf(folder));
  if (absl::IsNotFound(project.status())) {
    return absl::NotFoundError(absl::StrCat("there is no project ", Quoted(ProjectOf(folder)),
                                            ". Its first upload makes it, so upload its character first."));
  }
  KEYREEL_RETURN_IF_ERROR(project.status());
  if (given.ByteSizeLong() == 0 && change.forgotten.empty()) return project->settings();

  v1::ImportOptions own = OwnFolderOptions(project->settings(), folder);
  for (const std::string& option : change.forgotten) KEYREEL_RETURN_IF_ERROR(Forget(option, own));
  own = OverlayImportOptions(std::move(own), given);
  if (const absl::Status valid = ValidateImportOptions(WithoutEmptyLists(own)); !valid.ok())
    return UsageError(valid.message());
  if (!given.skeleton().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(*own.mutable_skeleton(), LastingName(session, given.skeleton(), own));
  }
  if (NamesSource(given.rig())) {
    KEYREEL_ASSIGN_OR_RETURN(*own.mutable_rig(), LastingName(session, given.rig(), own));
  }
  SetFolderOptions(folder, own, *project->mutable_settings());
  KEYREEL_ASSIGN_OR_RETURN(const v1::Project updated, client.UpdateProject(*project));
  return updated.settings();
}

}  // namespace keyreel
