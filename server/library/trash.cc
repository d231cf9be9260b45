#include "server/library/trash.h"

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/lookup.h"
#include "server/library/paging.h"
#include "server/library/rename.h"
#include "server/store/trash.h"

namespace keyreel {
namespace {

// Well within what a client receives by default, however long their messages are.
constexpr size_t kPageRows = 50;
constexpr int kMostPurgeIds = 1000;

// An admin sees all that a purge would take.
bool IsHidden(const Visit& visit, const AssetRow& asset, absl::string_view folder) {
  return visit.caller.RoleIn(asset.project) != v1::ROLE_ADMIN && IsAnothersDraft(visit.caller, asset.name, folder);
}

// What an ID or name means in the trash, in the order of ListTrashRows, for a caller with this role.
absl::StatusOr<std::vector<VersionRow>> FindTrashed(const Visit& visit, const AssetId& id, v1::Role role) {
  KEYREEL_RETURN_IF_ERROR(RequireWhole(id));
  std::vector<VersionRow> rows;
  if (id.kind == AssetId::Kind::kName) {
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, id.text, role).status());
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<TrashRow> trash, ListTrashRows(visit.transaction, {.folder = id.text}));
    for (const TrashRow& entry : trash) {
      KEYREEL_ASSIGN_OR_RETURN(VersionRow row, GetVersion(visit.transaction, {entry.asset, 0}));
      if (!IsHidden(visit, row.asset, id.text)) rows.push_back(std::move(row));
    }
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> row, FindVersion(visit.transaction, {id.number, 0}));
    if (!row) return LookUpVersion(visit, id).status();
    KEYREEL_RETURN_IF_ERROR(Require(visit, row->asset.project, role, id.ToString()));
    if (row->asset.trashed) rows.push_back(*row);
  }
  if (!rows.empty()) return rows;
  return absl::NotFoundError(absl::StrCat(id.ToString(), " is not in the trash. List what is with keyreel trash."));
}

absl::Status Pinned(const Visit& visit, const AssetRow& asset, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow pinner, GetVersion(visit.transaction, pin));
  const bool readable = visit.caller.RoleIn(pinner.asset.project) >= v1::ROLE_READER;
  return absl::FailedPreconditionError(absl::StrCat(
      asset.name, " cannot be purged, as ",
      readable ? absl::StrCat(pinner.asset.name, "@", pin.version, " (", VersionId(pin.asset, pin.version), ")")
               : "an asset in a project that you may not read",
      " pins it. ",
      !readable              ? "Ask an admin of the server"
      : pinner.asset.trashed ? "Purge both in one command"
                             : "Delete that too and purge both",
      ", or leave it in the trash with --skip-pinned."));
}

// Takes out of `doomed` whatever is pinned by an asset that stays, or refuses it.
absl::Status SparePinned(const Visit& visit, bool refuse, std::map<int64_t, VersionRow>& doomed) {
  // What each of the doomed pins among them.
  std::multimap<int64_t, int64_t> pinned_by;
  std::vector<int64_t> spared;
  for (const auto& [asset, row] : doomed) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Pin> pinners, ListPinners(visit.transaction, asset));
    for (const Pin pinner : pinners) {
      if (!doomed.contains(pinner.asset)) {
        if (refuse) return Pinned(visit, row.asset, pinner);
        spared.push_back(asset);
        break;
      }
      pinned_by.emplace(pinner.asset, asset);
    }
  }
  for (size_t next = 0; next < spared.size(); ++next) {
    if (doomed.erase(spared[next]) == 0) continue;
    for (auto [pin, end] = pinned_by.equal_range(spared[next]); pin != end; ++pin) spared.push_back(pin->second);
  }
  return absl::OkStatus();
}

absl::StatusOr<TrashRow> ParseToken(const std::string& token) {
  TrashRow from;
  if (token.empty()) return from;
  const std::vector<absl::string_view> parts = absl::StrSplit(token, '.');
  int64_t time = 0;
  if (parts.size() != 3 || !absl::WebSafeBase64Unescape(parts[0], &from.name_key) ||
      !absl::SimpleAtoi(parts[1], &time) || !absl::SimpleAtoi(parts[2], &from.asset)) {
    return BadToken();
  }
  from.delete_time = absl::FromUnixMicros(time);
  return from;
}

std::string TokenOf(const TrashRow& row) {
  return absl::StrCat(absl::WebSafeBase64Escape(row.name_key), ".", absl::ToUnixMicros(row.delete_time), ".",
                      row.asset);
}

}  // namespace

absl::StatusOr<v1::DeleteResponse> DeleteAssets(const Visit& visit, const v1::DeleteRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, FindAtOrUnder(visit, id));
  v1::DeleteResponse response;
  for (const VersionRow& row : rows) {
    KEYREEL_RETURN_IF_ERROR(RequireWritable(visit, row.asset));
    KEYREEL_RETURN_IF_ERROR(PutInTrash(visit.transaction, row.asset, visit.now, visit.caller.name));
    KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_DELETED, row.asset));
    Report(visit, row, *response.mutable_deleted());
  }
  // The replies of what pins them have their names.
  visit.traces.any_asset = true;
  return response;
}

absl::StatusOr<v1::ListTrashResponse> ListTrash(const Visit& visit, const v1::ListTrashRequest& request) {
  TrashFilter filter{.limit = kPageRows + 1, .reader = visit.caller.reader()};
  if (!request.folder().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(filter.folder, NormalizeFolder(request.folder()));
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, filter.folder, v1::ROLE_READER).status());
  }
  KEYREEL_ASSIGN_OR_RETURN(filter.from, ParseToken(request.page_token()));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<TrashRow> rows, ListTrashRows(visit.transaction, filter));
  v1::ListTrashResponse response;
  if (rows.size() > kPageRows) {
    response.set_next_page_token(TokenOf(rows.back()));
    rows.pop_back();
  }
  for (const TrashRow& row : rows) {
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(visit.transaction, {row.asset, 0}));
    if (IsHidden(visit, head.asset, filter.folder)) continue;
    v1::TrashedAsset& asset = *response.add_assets();
    *asset.mutable_info() = InfoOf(visit, head);
    *asset.mutable_delete_time() = ToMessage(row.delete_time);
    asset.set_deleted_by(row.user);
  }
  return response;
}

absl::StatusOr<v1::RestoreResponse> RestoreAssets(const Visit& visit, const v1::RestoreRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> rows, FindTrashed(visit, id, v1::ROLE_WRITER));
  const std::string from = id.kind == AssetId::Kind::kName ? id.text : rows.front().asset.name;
  KEYREEL_ASSIGN_OR_RETURN(const std::string to,
                           NormalizeFolder(request.new_name().empty() ? from : request.new_name()));
  if (NameKey(ProjectOf(to)) != NameKey(ProjectOf(from))) {
    return Invalid(Quoted(to), " is in another project. Restore it in ", ProjectOf(from), ", and then move it.");
  }
  v1::RestoreResponse response;
  for (size_t index = 0; index < rows.size(); ++index) {
    AssetRow& asset = rows[index].asset;
    if (index + 1 < rows.size() && NameKey(rows[index + 1].asset.name) == NameKey(asset.name)) continue;
    KEYREEL_RETURN_IF_ERROR(RequireNameWritable(visit, asset.name));
    if (!request.new_name().empty()) {
      KEYREEL_ASSIGN_OR_RETURN(asset.name, MovedName(asset.name, from, to));
      KEYREEL_RETURN_IF_ERROR(RequireNameWritable(visit, asset.name));
    }
    KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(visit.transaction, asset.name));
    if (taken) {
      return absl::AlreadyExistsError(absl::StrCat("another asset is now named ", Quoted(asset.name),
                                                   ". Restore under another name with --name, or move that one."));
    }
    KEYREEL_RETURN_IF_ERROR(TakeFromTrash(visit.transaction, asset));
    KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_RESTORED, asset));
    Report(visit, rows[index], *response.mutable_restored());
  }
  visit.traces.any_asset = true;
  return response;
}

absl::StatusOr<v1::PurgeResponse> PurgeAssets(const Visit& visit, const v1::PurgeRequest& request) {
  if (request.ids().empty()) return Invalid("nothing is named to purge. Give an ID or a name.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(request.ids_size(), kMostPurgeIds, "IDs in one purge"));
  std::map<int64_t, VersionRow> doomed;
  for (const std::string& text : request.ids()) {
    KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(text));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, FindTrashed(visit, id, v1::ROLE_ADMIN));
    for (const VersionRow& row : rows) doomed.emplace(row.asset.id, row);
  }
  const size_t asked = doomed.size();
  KEYREEL_RETURN_IF_ERROR(SparePinned(visit, !request.skip_pinned(), doomed));
  v1::PurgeResponse response;
  response.set_skipped(static_cast<uint32_t>(asked - doomed.size()));
  for (const auto& [asset, row] : doomed) {
    KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_PURGED, row.asset));
    KEYREEL_RETURN_IF_ERROR(EraseAsset(visit.transaction, row.asset));
    Report(visit, row, *response.mutable_purged());
  }
  return response;
}

}  // namespace keyreel
