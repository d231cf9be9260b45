#include "server/store/cooks.h"

#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

std::string HashOf(const CookRow& cook) { return Sha256::Of(Sha256::Of(*cook.stream) + cook.root_joint); }

}  // namespace

absl::StatusOr<std::optional<CookRow>> FindCook(Transaction& transaction, const std::string& recipe) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query("SELECT root_joint, data, hash FROM cooks WHERE recipe = ?1", {Bytes{recipe}}));
  if (rows.empty()) return std::nullopt;
  const CookRow cook{rows[0].Take(0), std::make_shared<const std::string>(rows[0].Take(1))};
  return HashOf(cook) == rows[0].Take(2) ? std::optional(cook) : std::nullopt;
}

absl::Status PutCook(Transaction& transaction, const std::string& recipe, const CookRow& cook, uint64_t quota) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM cooks WHERE recipe = ?1", {Bytes{recipe}}));
  KEYREEL_RETURN_IF_ERROR(transaction.Run("INSERT INTO cooks (recipe, root_joint, hash, data) VALUES (?1, ?2, ?3, ?4)",
                                          {Bytes{recipe}, cook.root_joint, Bytes{HashOf(cook)}, Bytes{*cook.stream}}));
  for (;;) {
    KEYREEL_ASSIGN_OR_RETURN(const Rows removed, transaction.Query(R"(
      DELETE FROM cooks WHERE id = (SELECT min(id) FROM cooks) AND (SELECT max(cooked_bytes) FROM store) > ?1
      RETURNING id)",
                                                                   {std::min<uint64_t>(quota, INT64_MAX)}));
    if (removed.empty()) return absl::OkStatus();
  }
}

}  // namespace keyreel
