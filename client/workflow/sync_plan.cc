#include "client/workflow/sync_plan.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/formats/document.h"
#include "core/formats/json/message_json.h"
#include "core/formats/shipping/file_names.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"

namespace keyreel {
namespace {

std::string FormatOf(const SyncOptions& options) {
  return absl::AsciiStrToLower(absl::StripPrefix(options.format, "."));
}

absl::Status CheckOptions(const SyncOptions& options) {
  if (options.directory.empty()) return UsageError("name the directory to sync into.");
  if ((options.locked && options.format.empty()) || IsSyncFormat(FormatOf(options))) return absl::OkStatus();
  return UsageError("--format must be glb, gltf, fbx, bvh, rbxm, rbxmx, keyreel or krc.");
}

absl::Status CheckAgainst(const SyncLock& lock, const SyncOptions& options) {
  const absl::StatusOr<std::string> folder = NormalizeFolder(options.folder);
  if (!folder.ok()) return UsageError(folder.status().message());
  if (NameKey(*folder) != NameKey(lock.folder)) {
    return Invalid("it is of the folder ", Quoted(lock.folder), ", not ", Quoted(*folder),
                   ". Sync into another directory or, if the folder was renamed, delete the lock file.");
  }
  if (!options.locked) return absl::OkStatus();
  const SyncBuild& build = lock.builds.front();
  const auto differs = [](absl::string_view flag, const std::string& given, const std::string& locked) {
    if (given.empty() || NameKey(given) == NameKey(locked)) return absl::OkStatus();
    return Invalid("it was not made with ", flag, " ", Quoted(given), ". Leave that out, or sync without --locked.");
  };
  KEYREEL_RETURN_IF_ERROR(differs("--format", FormatOf(options), build.format));
  KEYREEL_RETURN_IF_ERROR(differs("--label", options.label, lock.label));
  KEYREEL_RETURN_IF_ERROR(differs("--platform", options.platform, build.platform));
  if (!options.no_mesh || !build.mesh) return absl::OkStatus();
  return Invalid("it was not made with --no-mesh. Leave that out, or sync without --locked.");
}

// A folder that has nothing may have been emptied. But a slip in its name, the label or the server must remove nothing.
absl::StatusOr<std::string> StoreOfEmptied(const Client& client, const std::string& folder, const std::string& label,
                                           const std::optional<SyncLock>& last) {
  if (!last || NameKey(last->label) != NameKey(label)) return NothingToShip(folder, label);
  KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> any, client.ListAssets(ProjectOf(folder), {.limit = 1}));
  if (any.items.empty() || any.items.front().store() != last->builds.front().store) return NothingToShip(folder, label);
  if (!last->files.empty()) {
    const absl::StatusOr<v1::VersionInfo> first = client.Describe(last->files.front().id);
    if (first.ok() && !absl::StartsWith(NameKey(first->name()), NameKey(folder) + "/")) {
      return absl::NotFoundError(absl::StrCat(folder, " has no clips, and one that it had is now ", first->name(),
                                              ". If the folder was renamed, delete the lock file and sync that."));
    }
  }
  return any.items.front().store();
}

absl::StatusOr<std::string> FetchPresets(const Client& client, const std::string& folder, const std::string& platform) {
  KEYREEL_ASSIGN_OR_RETURN(v1::Project project, client.GetProject(ProjectOf(folder)));
  project.mutable_settings()->clear_folders();
  KEYREEL_RETURN_IF_ERROR(PlanCook(Clip(), project.settings(), platform).status());
  return ChosenToJson(project.settings()).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

absl::StatusOr<std::optional<SyncLock>> ReadSyncLock(const SyncOptions& options) {
  KEYREEL_RETURN_IF_ERROR(CheckOptions(options));
  const std::filesystem::path path = options.directory / kLockFileName;
  std::error_code ignored;
  if (std::filesystem::is_symlink(path, ignored))
    return Invalid(path.string(), " is a link, which a sync does not follow. Put the file itself there.");
  const absl::StatusOr<std::string> text = ReadWholeFile(path);
  if (absl::IsNotFound(text.status())) {
    if (!options.locked) return std::nullopt;
    return Invalid(path.string(), ": there is no such file. Sync without --locked to make it.");
  }
  KEYREEL_RETURN_IF_ERROR(text.status());
  absl::StatusOr<SyncLock> lock = ParseSyncLock(*text);
  const absl::Status usable = lock.ok() ? CheckAgainst(*lock, options) : lock.status();
  if (!usable.ok()) return IsUsageError(usable) ? usable : AboutFile(path, usable);
  return std::optional(*std::move(lock));
}

absl::StatusOr<SyncLock> PlanSync(Session& session, const SyncOptions& options, const std::optional<SyncLock>& last) {
  SyncBuild build{.release = options.release, .format = FormatOf(options), .platform = options.platform};
  build.mesh = !options.no_mesh && build.format != "krc" && build.format != "bvh" && build.format != "rbxm" &&
               build.format != "rbxmx";
  if (build.format == "krc" && build.platform.empty()) build.platform = "default";
  KEYREEL_ASSIGN_OR_RETURN(const Shipment shipment,
                           ListShipment(session, options.folder, options.label, build.format == "keyreel"));
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  build.store = shipment.store;
  if (shipment.versions.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(build.store, StoreOfEmptied(client, shipment.folder, options.label, last));
  }
  if (!build.platform.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(build.presets, FetchPresets(client, shipment.folder, build.platform));
  }
  SyncLock plan{.folder = shipment.folder, .label = options.label, .builds = {build}};
  FileNames names;
  for (const ShippedVersion& version : shipment.versions)
    plan.files.push_back({.file = names.PathOf(version.name, build.format), .name = version.name, .id = version.id});
  return plan;
}

absl::StatusOr<v1::ProjectSettings> PresetsOf(const SyncBuild& build) {
  v1::ProjectSettings presets;
  KEYREEL_ASSIGN_OR_RETURN(const Json json, ParseJson(build.presets));
  KEYREEL_RETURN_IF_ERROR(About("the lock file's presets", ReadFields(json, presets)));
  KEYREEL_RETURN_IF_ERROR(About("the lock file's presets", Validate(presets)));
  return presets;
}

}  // namespace keyreel
