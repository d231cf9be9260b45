#include "server/library/journal.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"

namespace keyreel {
namespace {

constexpr size_t kPageRows = 500;
constexpr size_t kDetailBytes = 1000;
// Of the store's identity, in a cursor.
constexpr size_t kIdentityDigits = 12;

absl::Status Append(const Visit& visit, JournalRow row) {
  row.time = visit.now;
  row.user = visit.caller.name;
  visit.traces.journal = true;
  return AddJournalRow(visit.transaction, row);
}

template <typename Response>
absl::StatusOr<Response> ListPage(const Visit& visit, const v1::ChangeFilter& filter, bool audit) {
  KEYREEL_ASSIGN_OR_RETURN(JournalReader reader, JournalReader::Open(visit, filter, audit));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<JournalRow> rows, reader.ReadAhead(visit.transaction));
  Response response;
  *response.mutable_page() = reader.Take(visit.caller, rows);
  visit.traces.tells_of_changes = !response.page().changes().empty();
  return response;
}

}  // namespace

absl::Status Record(const Visit& visit, v1::Action action, const AssetRow& asset, uint32_t version,
                    absl::string_view detail) {
  visit.traces.assets.push_back(asset.id);
  return Append(visit, {.action = action,
                        .project = asset.project,
                        .subject = {asset.id, version},
                        .name = asset.name,
                        .detail = Shortened(detail, kDetailBytes)});
}

absl::Status RecordWide(const Visit& visit, v1::Action action, int64_t project, absl::string_view project_name,
                        absl::string_view detail) {
  return Append(visit, {.action = action,
                        .project = project,
                        .name = std::string(project_name),
                        .detail = Shortened(detail, kDetailBytes)});
}

absl::StatusOr<JournalReader> JournalReader::Open(const Visit& visit, const v1::ChangeFilter& filter, bool audit) {
  JournalReader reader;
  reader.audit_ = audit;
  reader.user_ = NameKey(filter.user());
  reader.developers_ = audit || filter.developers() || InDeveloperFolders(filter.folder());
  const auto& roles = visit.caller.roles;
  if (!filter.folder().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string folder, NormalizeFolder(filter.folder()));
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, folder, audit ? v1::ROLE_ADMIN : v1::ROLE_READER).status());
    reader.folder_ = NameKey(folder) + "/";
  } else if (audit &&
             std::none_of(roles.begin(), roles.end(), [](const auto& it) { return it.second == v1::ROLE_ADMIN; })) {
    KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "read the audit log, or an admin of a project its part"));
  }
  reader.store_ = visit.store.identity().substr(0, kIdentityDigits) + "-";
  KEYREEL_ASSIGN_OR_RETURN(const int64_t last, LastJournalId(visit.transaction));
  absl::string_view cursor = filter.cursor();
  if (cursor == "now") {
    reader.position_ = last;
  } else if (!cursor.empty() &&
             !(absl::ConsumePrefix(&cursor, reader.store_) && absl::SimpleAtoi(cursor, &reader.position_) &&
               reader.position_ >= 0 && reader.position_ <= last)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the cursor ", Quoted(filter.cursor()),
                     " is not from this store, which may have been restored since. Start again without it."));
  }
  return reader;
}

absl::StatusOr<std::vector<JournalRow>> JournalReader::ReadAhead(Transaction& transaction) const {
  return ListJournalRows(transaction, position_, kPageRows + 1);
}

bool JournalReader::Wants(const Caller& caller, const JournalRow& row) const {
  if (caller.RoleIn(row.project) < (audit_ ? v1::ROLE_ADMIN : v1::ROLE_READER)) return false;
  if (!audit_ && row.action >= v1::ACTION_USER_ADDED) return false;
  if (!user_.empty() && NameKey(row.user) != user_) return false;
  // A rename also matters to whoever follows the name that it left.
  const auto follows = [&](absl::string_view name) {
    return (developers_ || !InDeveloperFolders(name)) &&
           (folder_.empty() || absl::StartsWith(NameKey(name) + "/", folder_));
  };
  return follows(row.name) || (row.action == v1::ACTION_RENAMED && !row.detail.empty() && follows(row.detail));
}

v1::ChangePage JournalReader::Take(const Caller& caller, const std::vector<JournalRow>& rows) {
  v1::ChangePage page;
  page.set_more(rows.size() > kPageRows);
  for (const JournalRow& row : absl::MakeSpan(rows).subspan(0, kPageRows)) {
    position_ = row.id;
    if (!Wants(caller, row)) continue;
    v1::Change& change = *page.add_changes();
    change.set_cursor(absl::StrCat(store_, row.id));
    *change.mutable_create_time() = ToMessage(row.time);
    change.set_user(row.user);
    change.set_action(row.action);
    if (row.subject) change.set_id(VersionId(row.subject.asset, row.subject.version));
    change.set_name(row.name);
    change.set_detail(row.detail);
  }
  page.set_cursor(absl::StrCat(store_, position_));
  return page;
}

absl::StatusOr<v1::ListChangesResponse> ListChanges(const Visit& visit, const v1::ListChangesRequest& request) {
  return ListPage<v1::ListChangesResponse>(visit, request.filter(), false);
}

absl::StatusOr<v1::ListAuditLogResponse> ListAuditLog(const Visit& visit, const v1::ListAuditLogRequest& request) {
  return ListPage<v1::ListAuditLogResponse>(visit, request.filter(), true);
}

}  // namespace keyreel
