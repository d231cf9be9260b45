#include "server/library/external_naming.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/lookup.h"
#include "server/library/paging.h"

namespace keyreel {
namespace {

constexpr size_t kTextBytes = 256;
// Of one version.
constexpr size_t kMostSystems = 64;

absl::Status ValidateText(const std::string& text, absl::string_view what) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(text.size(), kTextBytes, what));
  if (Printable(text) == text) return absl::OkStatus();
  return Invalid(what, " ", Quoted(text), " has a control character. Give plain text.");
}

}  // namespace

v1::ExternalId ExternalIdOf(const ExternalIdRow& row) {
  v1::ExternalId id;
  id.set_id(VersionId(row.subject.asset, row.subject.version));
  id.set_name(row.name);
  id.set_system(row.system);
  id.set_value(row.value);
  id.set_user(row.user);
  *id.mutable_create_time() = ToMessage(row.time);
  id.set_digest(Hex(row.digest));
  return id;
}

absl::StatusOr<bool> StoreExternalId(Transaction& transaction, ExternalIdRow& row) {
  if (row.system.empty()) return Invalid("an external ID needs a system, such as roblox/group/123.");
  KEYREEL_RETURN_IF_ERROR(ValidateText(row.system, "the system"));
  KEYREEL_RETURN_IF_ERROR(ValidateText(row.value, "the external ID"));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<ExternalIdRow> known, ListExternalIdRows(transaction, row.subject));
  const auto own = absl::c_find_if(known, [&](const ExternalIdRow& it) { return it.system == row.system; });
  if (own != known.end() && own->value == row.value) {
    row = *own;
    return false;
  }
  if (own == known.end() && row.value.empty()) return false;
  if (own == known.end() && known.size() >= kMostSystems) {
    return absl::FailedPreconditionError(absl::StrCat(row.name, "@", row.subject.version, " has IDs in ", kMostSystems,
                                                      " systems, which is the limit. Forget one first."));
  }
  KEYREEL_RETURN_IF_ERROR(PutExternalId(transaction, row));
  return true;
}

absl::StatusOr<v1::SetExternalIdResponse> SetExternalId(const Visit& visit, const v1::SetExternalIdRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow subject, LookUpVersion(visit, request.id()));
  KEYREEL_RETURN_IF_ERROR(RequireWriter(visit, subject.asset));
  ExternalIdRow row{.subject = subject.pin(),
                    .system = request.system(),
                    .value = request.value(),
                    .user = visit.caller.name,
                    .time = absl::FromUnixMicros(absl::ToUnixMicros(visit.now)),
                    .name = subject.asset.name,
                    .digest = subject.digest};
  KEYREEL_ASSIGN_OR_RETURN(const bool changed, StoreExternalId(visit.transaction, row));
  if (changed) {
    KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_EXTERNAL_ID_SET, subject.asset, subject.version,
                                   absl::StrCat(row.system, row.value.empty() ? "" : " ", row.value)));
  }
  v1::SetExternalIdResponse response;
  *response.mutable_external_id() = ExternalIdOf(row);
  return response;
}

absl::StatusOr<v1::ListExternalIdsResponse> ListExternalIdPage(const Visit& visit,
                                                               const v1::ListExternalIdsRequest& request) {
  std::vector<std::string> token = absl::StrSplit(request.page_token(), '.');
  ExternalIdPlace from;
  if (!request.page_token().empty() && !(token.size() == 3 && absl::SimpleAtoi(token[1], &from.version) &&
                                         absl::WebSafeBase64Unescape(token[2], &from.system))) {
    return BadToken();
  }
  token.resize(1);
  const uint32_t size = PageSize(request.page_size());
  KEYREEL_ASSIGN_OR_RETURN(const HeadFilter filter, FolderFilter(visit, request.folder(), size, token[0]));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<ExternalIdRow> rows,
                           ListExternalIdRows(visit.transaction, filter, from, request.system()));
  v1::ListExternalIdsResponse response;
  if (const ExternalIdRow* next = FillPage(rows, size, *response.mutable_external_ids(), ExternalIdOf)) {
    response.set_next_page_token(absl::StrCat(TokenForName(next->name), ".", next->subject.version, ".",
                                              absl::WebSafeBase64Escape(next->system)));
  }
  return response;
}

}  // namespace keyreel
