#include "server/library/rename.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/version_writer.h"
#include "server/store/projects.h"
#include "server/store/trash.h"

namespace keyreel {
namespace {

constexpr int kAssetsReported = 100;

// What is left of `name` after as many segments as `folder` has: nothing, or a slash and the rest.
absl::string_view After(absl::string_view folder, absl::string_view name) {
  size_t end = name.find('/');
  for (auto slashes = std::count(folder.begin(), folder.end(), '/'); slashes > 0; --slashes) {
    end = name.find('/', end + 1);
  }
  return end == absl::string_view::npos ? "" : name.substr(end);
}

// A whole project that gets a free name keeps its blobs where they are.
absl::StatusOr<int64_t> TargetProject(const Visit& visit, absl::string_view from, int64_t from_project,
                                      absl::string_view to) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> existing, RequireByName(visit, to, v1::ROLE_WRITER));
  if (existing || absl::StrContains(from, '/')) return FindOrAddProject(visit.transaction, ProjectOf(to));
  KEYREEL_RETURN_IF_ERROR(RenameProject(visit.transaction, from_project, ProjectOf(to)));
  KEYREEL_RETURN_IF_ERROR(RenameTrash(visit.transaction, from_project, std::string(ProjectOf(to))));
  return from_project;
}

absl::Status CopyHistory(const Visit& visit, const AssetRow& asset, int64_t project) {
  for (uint32_t version = 1; version <= asset.head; ++version) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(visit.transaction, {asset.id, version}));
    KEYREEL_RETURN_IF_ERROR(CopyBlobs(visit, manifest, asset.project, project));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RequireWhole(const AssetId& id) {
  if (!NamesVersion(id)) return absl::OkStatus();
  return Invalid(id.ToString(), " is a version, and this applies only to a whole asset. Leave out the @ part.");
}

absl::StatusOr<std::vector<VersionRow>> FindAtOrUnder(const Visit& visit, const AssetId& id) {
  KEYREEL_RETURN_IF_ERROR(RequireWhole(id));
  if (id.kind == AssetId::Kind::kName) {
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, id.text, v1::ROLE_WRITER).status());
    KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> rows, ListHeads(visit.transaction, {.folder = id.text}));
    if (!rows.empty()) return rows;
  }
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, LookUpVersion(visit, id));
  return std::vector{std::move(row)};
}

absl::StatusOr<std::string> MovedName(absl::string_view name, absl::string_view from, absl::string_view to) {
  return NormalizeName(absl::StrCat(to, After(from, name)));
}

void Report(const Visit& visit, const VersionRow& row, v1::AffectedAssets& affected) {
  affected.set_count(affected.count() + 1);
  if (affected.assets_size() < kAssetsReported) *affected.add_assets() = InfoOf(visit, row);
}

absl::StatusOr<v1::RenameResponse> RenameAssets(const Visit& visit, const v1::RenameRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(std::string to, NormalizeFolder(request.new_name()));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> moving, FindAtOrUnder(visit, id));
  const std::string from = id.kind == AssetId::Kind::kName ? id.text : moving.front().asset.name;
  if (absl::EndsWith(request.new_name(), "/")) absl::StrAppend(&to, "/", LastSegmentOf(from));
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, TargetProject(visit, from, moving.front().asset.project, to));
  // One of them may be about to take another's name.
  for (const VersionRow& row : moving) KEYREEL_RETURN_IF_ERROR(ReleaseName(visit.transaction, row.asset.id));
  v1::RenameResponse response;
  for (VersionRow& row : moving) {
    const AssetRow before = row.asset;
    KEYREEL_RETURN_IF_ERROR(RequireWritable(visit, before));
    KEYREEL_ASSIGN_OR_RETURN(row.asset.name, MovedName(row.asset.name, from, to));
    KEYREEL_RETURN_IF_ERROR(RequireNameWritable(visit, row.asset.name));
    KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(visit.transaction, row.asset.name));
    if (taken) {
      return absl::AlreadyExistsError(
          absl::StrCat("another asset is named ", Quoted(row.asset.name), ". Choose a free name, or move that one."));
    }
    if (project != before.project) {
      // It takes the asset from everyone who has a role only here, as a purge does.
      KEYREEL_RETURN_IF_ERROR(
          Require(visit, before.project, v1::ROLE_ADMIN, "moving " + before.name + " to another project"));
      KEYREEL_RETURN_IF_ERROR(CopyHistory(visit, before, project));
      KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_MOVED_AWAY, before));
    }
    row.asset.project = project;
    KEYREEL_RETURN_IF_ERROR(
        Record(visit, v1::ACTION_RENAMED, row.asset, 0, project == before.project ? before.name : ""));
    KEYREEL_RETURN_IF_ERROR(SetName(visit.transaction, row.asset.id, project, row.asset.name));
    Report(visit, row, *response.mutable_renamed());
  }
  visit.traces.any_asset = true;
  return response;
}

}  // namespace keyreel
