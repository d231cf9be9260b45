#include "server/store/labels.h"

#include "core/model/id.h"
#include "core/platform/status.h"
#include "server/store/search_index.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<LabelRow>> SelectMoves(Transaction& transaction, absl::string_view rest,
                                                  Parameters parameters) {
  constexpr absl::string_view kSelect =
      "SELECT m.id, m.asset, m.name, m.version, m.previous_version, m.user, m.time FROM label_moves m ";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, rest), parameters));
  std::vector<LabelRow> moves;
  for (Row& row : rows) {
    moves.push_back({row.Integer(0), row.Integer(1), row.Take(2), row.Integer<uint32_t>(3), row.Integer<uint32_t>(4),
                     row.Take(5), row.Time(6)});
  }
  return moves;
}

}  // namespace

absl::StatusOr<std::optional<LabelRow>> FindLabel(Transaction& transaction, int64_t asset, absl::string_view name) {
  return First(SelectMoves(transaction, "JOIN labels l ON l.move = m.id WHERE l.asset = ?1 AND l.name_key = ?2",
                           {asset, Bytes{NameKey(name)}}));
}

absl::StatusOr<std::vector<LabelRow>> ListLabelRows(Transaction& transaction, int64_t asset) {
  return SelectMoves(transaction, "JOIN labels l ON l.move = m.id WHERE l.asset = ?1 ORDER BY l.name_key", {asset});
}

absl::StatusOr<std::vector<LabelRow>> ListLabelHistory(Transaction& transaction, int64_t asset, absl::string_view name,
                                                       int64_t from, int64_t limit) {
  return SelectMoves(transaction,
                     "WHERE m.asset = ?1 AND ?2 IN (x'', m.name_key) AND m.id <= ?3 ORDER BY m.id DESC LIMIT ?4",
                     {asset, Bytes{NameKey(name)}, from, limit});
}

absl::Status MoveLabel(Transaction& transaction, LabelRow& move) {
  const std::string key = NameKey(move.name);
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
    INSERT INTO label_moves (asset, name, name_key, version, previous_version, "user", time)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id)",
                                                              {move.asset, move.name, Bytes{key}, move.version,
                                                               move.previous_version, move.user, move.time}));
  move.id = rows.front().Integer(0);
  KEYREEL_RETURN_IF_ERROR(
      move.version == 0
          ? transaction.Run("DELETE FROM labels WHERE asset = ?1 AND name_key = ?2", {move.asset, Bytes{key}})
          : transaction.Run("INSERT INTO labels (asset, name_key, move) VALUES (?1, ?2, ?3) "
                            "ON CONFLICT (asset, name_key) DO UPDATE SET move = ?3",
                            {move.asset, Bytes{key}, move.id}));
  return IndexAsset(transaction, move.asset);
}

}  // namespace keyreel
