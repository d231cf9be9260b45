#include "server/store/collection.h"

#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<Pin>> ToPins(const absl::StatusOr<Rows>& rows) {
  if (!rows.ok()) return rows.status();
  std::vector<Pin> pins;
  for (const Row& row : *rows) pins.push_back({row.Integer(0), row.Integer<uint32_t>(1)});
  return pins;
}

}  // namespace

absl::StatusOr<int64_t> BeginCollection(Transaction& transaction) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM unmarked", {}));
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM collection", {}));
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query("INSERT INTO collection DEFAULT VALUES RETURNING id", {}));
  return rows.front().Integer(0);
}

absl::StatusOr<std::vector<Pin>> TakeUnmarked(Transaction& transaction, int64_t collection, int limit) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows own, transaction.Query("SELECT 1 FROM collection WHERE id = ?1", {collection}));
  if (own.empty()) return absl::AbortedError("another collection of garbage has taken over. Let that one finish.");
  return ToPins(transaction.Query(
      R"(
    DELETE FROM unmarked WHERE (asset, version) IN (SELECT asset, version FROM unmarked LIMIT ?1)
    RETURNING asset, version)",
      {limit}));
}

absl::Status EndCollection(Transaction& transaction, int64_t collection) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM collection WHERE id = ?1", {collection}));
  return transaction.Run("DELETE FROM unmarked WHERE NOT EXISTS (SELECT 1 FROM collection)", {});
}

absl::StatusOr<std::vector<Pin>> ListPinsAfter(Transaction& transaction, Pin after, int limit) {
  return ToPins(transaction.Query(
      "SELECT asset, version FROM versions WHERE (asset, version) > (?1, ?2) ORDER BY asset, version LIMIT ?3",
      {after.asset, after.version, limit}));
}

}  // namespace keyreel
