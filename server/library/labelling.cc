#include "server/library/labelling.h"

#include <optional>
#include <string>
#include <vector>

#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/lookup.h"
#include "server/library/paging.h"

namespace keyreel {
namespace {

constexpr size_t kLabelBytes = 64;
// On one asset.
constexpr size_t kMostLabels = 256;

absl::Status NotWhereExpected(const Visit& visit, const AssetRow& asset, const std::string& label,
                              const std::optional<LabelRow>& current, uint32_t expected) {
  const auto place = [](uint32_t version) { return version == 0 ? "no version" : absl::StrCat("version ", version); };
  return absl::AbortedError(
      absl::StrCat("the label ", Quoted(label), " of ", asset.name, " is on ", place(current ? current->version : 0),
                   current ? absl::StrCat(" (", WhoAndWhen(visit, current->user, current->time), ")") : "",
                   ", but you expected it on ", place(expected), ". Look at its history before you move it."));
}

absl::StatusOr<v1::Label> Move(const Visit& visit, const AssetRow& asset, const std::string& label, uint32_t from,
                               uint32_t to) {
  LabelRow move{.asset = asset.id,
                .name = label,
                .version = to,
                .previous_version = from,
                .user = visit.caller.name,
                .time = visit.now};
  KEYREEL_RETURN_IF_ERROR(MoveLabel(visit.transaction, move));
  KEYREEL_RETURN_IF_ERROR(to == 0 ? Record(visit, v1::ACTION_LABEL_REMOVED, asset, from, label)
                                  : Record(visit, v1::ACTION_LABEL_SET, asset, to, label));
  return LabelOf(move);
}

}  // namespace

absl::Status ValidateLabelName(absl::string_view label) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(label.size(), kLabelBytes, "the label"));
  const absl::StatusOr<AssetId> id = ParseId(absl::StrCat(kIdScheme, "1@", label));
  if (id.ok() && id->label == label) return absl::OkStatus();
  return Invalid(Quoted(label),
                 " cannot be a label, which is not a whole number and has no slash, @ or control character. Use a word "
                 "such as approved.");
}

absl::Status RequireRoomForLabel(const Visit& visit, const AssetRow& asset) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LabelRow> all, ListLabelRows(visit.transaction, asset.id));
  if (all.size() >= kMostLabels) {
    return absl::FailedPreconditionError(
        absl::StrCat(asset.name, " has the limit of ", kMostLabels, " labels. Remove one first."));
  }
  return absl::OkStatus();
}

v1::Label LabelOf(const LabelRow& row) {
  v1::Label label;
  label.set_name(row.name);
  if (row.version != 0) label.set_id(VersionId(row.asset, row.version));
  label.set_version(row.version);
  label.set_previous_version(row.previous_version);
  label.set_user(row.user);
  *label.mutable_create_time() = ToMessage(row.time);
  return label;
}

absl::StatusOr<v1::SetLabelResponse> SetLabel(const Visit& visit, const v1::SetLabelRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow target, LookUpVersion(visit, request.id()));
  const AssetRow& asset = target.asset;
  KEYREEL_RETURN_IF_ERROR(RequireWriter(visit, asset));
  KEYREEL_RETURN_IF_ERROR(ValidateLabelName(request.label()));
  KEYREEL_ASSIGN_OR_RETURN(const auto current, FindLabel(visit.transaction, asset.id, request.label()));
  const uint32_t from = current ? current->version : 0;
  if (request.has_expected_version() && request.expected_version() != from) {
    return NotWhereExpected(visit, asset, request.label(), current, request.expected_version());
  }
  v1::SetLabelResponse response;
  if (current && from == target.version) {
    *response.mutable_label() = LabelOf(*current);
    return response;
  }
  if (!current) KEYREEL_RETURN_IF_ERROR(RequireRoomForLabel(visit, asset));
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_label(),
                           Move(visit, asset, current ? current->name : request.label(), from, target.version));
  return response;
}

absl::StatusOr<v1::RemoveLabelResponse> RemoveLabel(const Visit& visit, const v1::RemoveLabelRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, id));
  KEYREEL_RETURN_IF_ERROR(RequireWriter(visit, named.asset));
  KEYREEL_ASSIGN_OR_RETURN(const LabelRow current, LookUpLabel(visit, named.asset, request.label()));
  if (NamesVersion(id) && named.version != current.version) {
    return NotWhereExpected(visit, named.asset, current.name, current, named.version);
  }
  v1::RemoveLabelResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_label(), Move(visit, named.asset, current.name, current.version, 0));
  return response;
}

absl::StatusOr<v1::ListLabelsResponse> ListLabels(const Visit& visit, const v1::ListLabelsRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LabelRow> rows, ListLabelRows(visit.transaction, named.asset.id));
  v1::ListLabelsResponse response;
  for (const LabelRow& row : rows) *response.add_labels() = LabelOf(row);
  return response;
}

absl::StatusOr<v1::ListLabelMovesResponse> ListLabelMovePage(const Visit& visit,
                                                             const v1::ListLabelMovesRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, request.id()));
  if (!request.label().empty()) KEYREEL_RETURN_IF_ERROR(ValidateLabelName(request.label()));
  KEYREEL_ASSIGN_OR_RETURN(const int64_t from, RowInToken(request.page_token(), INT64_MAX));
  const uint32_t size = PageSize(request.page_size());
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LabelRow> rows,
                           ListLabelHistory(visit.transaction, named.asset.id, request.label(), from, size + 1));
  v1::ListLabelMovesResponse response;
  if (const LabelRow* next = FillPage(rows, size, *response.mutable_moves(), LabelOf)) {
    response.set_next_page_token(absl::StrCat(next->id));
  }
  return response;
}

}  // namespace keyreel
