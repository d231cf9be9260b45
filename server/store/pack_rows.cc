#include "server/store/pack_rows.h"

#include "core/platform/status.h"

namespace keyreel {

absl::Status AddPacks(Transaction& transaction, const std::vector<PackRow>& packs, absl::Time now) {
  ParameterSets sets;
  for (const PackRow& pack : packs) sets.push_back({Bytes{pack.name}, pack.size, now});
  return transaction.RunEach("INSERT INTO packs (name, size, unused_since) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                             sets);
}

absl::Status UsePack(Transaction& transaction, const std::string& name) {
  KEYREEL_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("UPDATE packs SET unused_since = 0 WHERE name = ?1 RETURNING 1", {Bytes{name}}));
  if (!rows.empty()) return absl::OkStatus();
  return absl::UnavailableError("the upload took so long that its blobs were collected. Try again.");
}

absl::StatusOr<bool> HasPackedBlobs(Transaction& transaction) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query("SELECT 1 FROM blobs WHERE pack IS NOT NULL LIMIT 1", {}));
  return !rows.empty();
}

absl::StatusOr<std::vector<PackRow>> ListPacks(Transaction& transaction, const std::string& after, int limit) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT p.name, p.size, (SELECT CAST(sum(b.size) AS BIGINT) FROM blobs b WHERE b.pack = p.name)
    FROM packs p WHERE p.name > ?1 ORDER BY p.name LIMIT ?2)",
                                                        {Bytes{after}, limit}));
  std::vector<PackRow> packs;
  for (Row& row : rows) packs.push_back({row.Take(0), row.Integer<uint64_t>(1), row.Integer<uint64_t>(2)});
  return packs;
}

absl::StatusOr<std::vector<std::string>> RetirePacks(Transaction& transaction, const std::vector<std::string>& names,
                                                     absl::Time now, absl::Time before) {
  ParameterSets sets;
  for (const std::string& name : names) sets.push_back({Bytes{name}, now, before});
  KEYREEL_RETURN_IF_ERROR(transaction.RunEach(R"(
    UPDATE packs SET unused_since = ?2
    WHERE name = ?1 AND unused_since = 0 AND NOT EXISTS (SELECT 1 FROM blobs WHERE pack = ?1))",
                                              sets));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<Rows> removed, transaction.QueryEach(R"(
    DELETE FROM packs WHERE name = ?1 AND unused_since BETWEEN 1 AND ?3 RETURNING name)",
                                                                            sets));
  std::vector<std::string> retired;
  for (Rows& rows : removed) {
    if (!rows.empty()) retired.push_back(rows[0].Take(0));
  }
  return retired;
}

}  // namespace keyreel
