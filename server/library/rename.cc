#include "server/library/rename.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/store/blobs.h"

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

absl::StatusOr<std::vector<VersionRow>> FindMoving(const Visit& visit, const AssetId& id) {
  if (id.version != 0 || !id.label.empty()) {
    return Invalid(id.ToString(), " is a version, and only a whole asset has a name. Leave out the @ part.");
  }
  if (id.kind == AssetId::Kind::kName) {
    KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> rows, ListHeads(visit.transaction, {.folder = id.text}));
    if (!rows.empty()) return rows;
  }
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, LookUpVersion(visit, id));
  return std::vector{std::move(row)};
}

// A whole project that gets a free name keeps its blobs where they are.
absl::StatusOr<int64_t> TargetProject(const Visit& visit, absl::string_view from, int64_t from_project,
                                      absl::string_view to) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> existing, FindProject(visit.transaction, ProjectOf(to)));
  if (existing || absl::StrContains(from, '/')) return FindOrAddProject(visit.transaction, ProjectOf(to));
  KEYREEL_RETURN_IF_ERROR(RenameProject(visit.transaction, from_project, ProjectOf(to)));
  return from_project;
}

absl::Status CopyHistory(const Visit& visit, const AssetRow& asset, int64_t project) {
  for (uint32_t version = 1; version <= asset.head; ++version) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(visit.transaction, {asset.id, version}));
    for (const v1::BlobRef* blob : DistinctBlobRefs(manifest)) {
      KEYREEL_RETURN_IF_ERROR(CopyBlob(visit.transaction, blob->digest(), asset.project, project));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::RenameResponse> RenameAssets(const Visit& visit, const v1::RenameRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(std::string to, NormalizeFolder(request.new_name()));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> moving, FindMoving(visit, id));
  const std::string from = id.kind == AssetId::Kind::kName ? id.text : moving.front().asset.name;
  if (absl::EndsWith(request.new_name(), "/")) absl::StrAppend(&to, "/", LastSegmentOf(from));
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, TargetProject(visit, from, moving.front().asset.project, to));
  // One of them may be about to take another's name.
  for (const VersionRow& row : moving) KEYREEL_RETURN_IF_ERROR(ReleaseName(visit.transaction, row.asset.id));
  v1::RenameResponse response;
  for (VersionRow& row : moving) {
    KEYREEL_ASSIGN_OR_RETURN(row.asset.name, NormalizeName(absl::StrCat(to, After(from, row.asset.name))));
    KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(visit.transaction, row.asset.name));
    if (taken) {
      return absl::AlreadyExistsError(
          absl::StrCat("another asset is named ", Quoted(row.asset.name), ". Choose a free name, or move that one."));
    }
    if (project != row.asset.project) KEYREEL_RETURN_IF_ERROR(CopyHistory(visit, row.asset, project));
    KEYREEL_RETURN_IF_ERROR(SetName(visit.transaction, row.asset.id, project, row.asset.name));
    if (response.assets_size() < kAssetsReported) *response.add_assets() = InfoOf(visit, row);
  }
  response.set_count(static_cast<uint32_t>(moving.size()));
  return response;
}

}  // namespace keyreel
