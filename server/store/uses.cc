#include "server/store/uses.h"

#include "core/platform/status.h"

namespace keyreel {

absl::Status SetUses(Transaction& transaction, int64_t asset, absl::Span<const Pin> used) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM uses WHERE asset = ?1", {asset}));
  for (const Pin pin : used) {
    KEYREEL_RETURN_IF_ERROR(
        transaction.Run("INSERT INTO uses (used_asset, asset, used_version) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                        {pin.asset, asset, pin.version}));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<UseRow>> ListDependents(Transaction& transaction, Pin used, UseRow from, int64_t limit) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query(R"(
    SELECT asset, used_version FROM uses
    WHERE used_asset = ?1 AND ?2 IN (0, used_version) AND (asset, used_version) >= (?3, ?4)
    ORDER BY asset, used_version LIMIT ?5)",
                                             {used.asset, used.version, from.asset, from.used_version, limit}));
  std::vector<UseRow> uses;
  for (const Row& row : rows) uses.push_back({row.Integer(0), row.Integer<uint32_t>(1)});
  return uses;
}

}  // namespace keyreel
