#include "server/store/journal.h"

#include "core/platform/status.h"

namespace keyreel {

absl::Status AddJournalRow(Transaction& transaction, const JournalRow& row) {
  return transaction.Run(
      R"(
    INSERT INTO journal (time, "user", action, project, asset, version, name, detail)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))",
      {row.time, row.user, row.action, row.project, row.subject.asset, row.subject.version, row.name, row.detail});
}

absl::StatusOr<std::vector<JournalRow>> ListJournalRows(Transaction& transaction, int64_t after, int limit) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT id, time, "user", action, project, asset, version, name, detail FROM journal
    WHERE id > ?1 ORDER BY id LIMIT ?2)",
                                                        {after, limit}));
  std::vector<JournalRow> entries;
  entries.reserve(rows.size());
  for (Row& row : rows) {
    entries.push_back({row.Integer(0), row.Time(1), row.Take(2), row.Integer<v1::Action>(3), row.Integer(4),
                       Pin{row.Integer(5), row.Integer<uint32_t>(6)}, row.Take(7), row.Take(8)});
  }
  return entries;
}

absl::StatusOr<int64_t> LastJournalId(Transaction& transaction) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT max(id) FROM journal", {}));
  return rows.front().Integer(0);
}

}  // namespace keyreel
