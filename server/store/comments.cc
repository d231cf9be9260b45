#include "server/store/comments.h"

#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<std::vector<CommentRow>> ListCommentRows(Transaction& transaction, Pin subject, int64_t from,
                                                        int64_t limit) {
  constexpr absl::string_view kSelect = R"(
    SELECT id, version, author, create_time, seconds IS NOT NULL, seconds, joint, text FROM comments
    WHERE asset = ?1 AND ?2 IN (0, version) AND id >= ?3 ORDER BY id LIMIT ?4)";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(kSelect, {subject.asset, subject.version, from, limit}));
  std::vector<CommentRow> comments;
  for (Row& row : rows) {
    comments.push_back({.id = row.Integer(0),
                        .subject = {subject.asset, row.Integer<uint32_t>(1)},
                        .author = row.Take(2),
                        .create_time = row.Time(3),
                        .seconds = row.Integer<bool>(4) ? std::optional(row.Real(5)) : std::nullopt,
                        .joint = row.Take(6),
                        .text = row.Take(7)});
  }
  return comments;
}

absl::Status AddCommentRow(Transaction& transaction, CommentRow& comment) {
  constexpr absl::string_view kInsert = R"(
    INSERT INTO comments (asset, version, author, create_time, seconds, joint, text)
    VALUES (?1, ?2, ?3, ?4, nullif(?5, -1), ?6, ?7) RETURNING id)";
  KEYREEL_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query(kInsert, {comment.subject.asset, comment.subject.version, comment.author, comment.create_time,
                                  comment.seconds.value_or(-1), comment.joint, comment.text}));
  comment.id = rows.front().Integer(0);
  return absl::OkStatus();
}

}  // namespace keyreel
