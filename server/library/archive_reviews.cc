#include "server/library/archive_reviews.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/archive_rules.h"
#include "server/library/commenting.h"
#include "server/library/external_naming.h"
#include "server/library/labelling.h"
#include "server/library/links.h"
#include "server/library/search.h"
#include "server/store/notes.h"

namespace keyreel {

absl::Status ExportReviews(Transaction& transaction, const AssetRow& asset, ArchiveWriter& writer) {
  v1::ArchiveRecord record;
  KEYREEL_ASSIGN_OR_RETURN(std::vector<LabelRow> moves, ListLabelHistory(transaction, asset.id));
  absl::c_reverse(moves);
  for (const LabelRow& move : moves) {
    *record.mutable_label() = LabelOf(move);
    record.mutable_label()->set_id(VersionId(asset.id, 0));
    KEYREEL_RETURN_IF_ERROR(writer.Add(record));
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<CommentRow> comments, ListCommentRows(transaction, {asset.id, 0}));
  for (const CommentRow& comment : comments) {
    *record.mutable_comment() = CommentOf(comment);
    KEYREEL_RETURN_IF_ERROR(writer.Add(record));
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<ExternalIdRow> ids, ListExternalIdRows(transaction, Pin{asset.id, 0}));
  for (const ExternalIdRow& id : ids) {
    *record.mutable_external_id() = ExternalIdOf(id);
    KEYREEL_RETURN_IF_ERROR(writer.Add(record));
  }
  record.mutable_notes()->set_id(VersionId(asset.id, 0));
  KEYREEL_ASSIGN_OR_RETURN(*record.mutable_notes()->mutable_notes(), GetNotes(transaction, asset.id));
  return record.notes().notes().ByteSizeLong() == 0 ? absl::OkStatus() : writer.Add(record);
}

absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::Label& move) {
  KEYREEL_RETURN_IF_ERROR(ValidateLabelName(move.name()));
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<LabelRow> current, FindLabel(visit.transaction, asset.id, move.name()));
  if (move.version() > asset.head || move.previous_version() != (current ? current->version : 0)) {
    return Invalid("the history of its label ", Quoted(move.name()), " does not add up.");
  }
  if (!current) KEYREEL_RETURN_IF_ERROR(RequireRoomForLabel(visit, asset));
  LabelRow row{.asset = asset.id,
               .name = move.name(),
               .version = move.version(),
               .previous_version = move.previous_version(),
               .user = move.user()};
  KEYREEL_ASSIGN_OR_RETURN(row.time, ArchivedTime(move.create_time(), move.user()));
  return MoveLabel(visit.transaction, row);
}

absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::Comment& comment) {
  const Pin pin{asset.id, PinOf(comment.id()).version};
  if (pin.version == 0 || pin.version > asset.head) return Invalid("a comment is on none of its versions.");
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow subject, GetVersion(visit.transaction, pin));
  CommentRow row{.subject = pin, .author = comment.author(), .joint = comment.joint(), .text = comment.text()};
  if (comment.has_time()) row.seconds = comment.time();
  KEYREEL_ASSIGN_OR_RETURN(row.create_time, ArchivedTime(comment.create_time(), comment.author()));
  // Its joint may have been one that the skeleton had for only a while.
  KEYREEL_RETURN_IF_ERROR(ValidateComment(subject, row));
  return AddCommentRow(visit.transaction, row);
}

absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::ExternalId& id) {
  const Pin pin{asset.id, PinOf(id.id()).version};
  if (pin.version == 0 || pin.version > asset.head) return Invalid("an external ID is on none of its versions.");
  if (id.value().empty()) return Invalid("an external ID is empty.");
  ExternalIdRow row{.subject = pin, .system = id.system(), .value = id.value(), .user = id.user(), .name = asset.name};
  KEYREEL_ASSIGN_OR_RETURN(row.time, ArchivedTime(id.create_time(), id.user()));
  return StoreExternalId(visit.transaction, row).status();
}

absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::ArchivedNotes& notes) {
  v1::NotesChange change;
  *change.mutable_add_tags() = notes.notes().tags();
  change.set_description(notes.notes().description());
  KEYREEL_ASSIGN_OR_RETURN(const v1::Notes valid, ChangeNotes({}, change));
  return PutNotes(visit.transaction, asset.id, valid);
}

}  // namespace keyreel
