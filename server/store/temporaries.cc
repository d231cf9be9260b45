#include "server/store/temporaries.h"

#include "core/model/manifest.h"
#include "core/platform/status.h"
#include "server/store/blobs.h"

namespace keyreel {

absl::StatusOr<std::optional<TemporaryRow>> FindTemporary(Transaction& transaction, const std::string& id,
                                                          absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT type, revision, digest, bundle_digest, duration, create_time, expire_time
    FROM temporaries WHERE id = ?1 AND expire_time > ?2)",
                                                        {id, now}));
  if (rows.empty()) return std::nullopt;
  Row& row = rows.front();
  return TemporaryRow{id,
                      row.Integer<v1::AssetType>(0),
                      row.Integer<uint32_t>(1),
                      row.Take(2),
                      row.Take(3),
                      row.Real(4),
                      row.Time(5),
                      row.Time(6)};
}

absl::StatusOr<v1::Manifest> GetTemporaryManifest(Transaction& transaction, const std::string& id) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query("SELECT manifest FROM temporaries WHERE id = ?1", {id}));
  v1::Manifest manifest;
  if (!rows.empty() && manifest.ParseFromString(rows[0].Take(0))) return manifest;
  return absl::DataLossError(absl::StrCat("the store is damaged: ", id, " is unreadable. Register it again."));
}

absl::Status PutTemporary(Transaction& transaction, const TemporaryRow& row, const v1::Manifest& manifest,
                          absl::Time grace_end, int64_t owner) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM temporaries WHERE id = ?1", {row.id}));
  KEYREEL_RETURN_IF_ERROR(
      transaction.Run(R"(
    INSERT INTO temporaries (id, type, revision, digest, bundle_digest, duration, create_time, expire_time, manifest)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9))",
                      {row.id, row.type, row.revision, Bytes{row.digest}, Bytes{row.bundle_digest}, row.duration,
                       row.create_time, row.expire_time, Bytes{manifest.SerializeAsString()}}));
  KEYREEL_RETURN_IF_ERROR(transaction.Run(
      "UPDATE leases SET expire_time = ?2 WHERE temporary = ?1 AND expire_time > ?2", {row.id, grace_end}));
  ParameterSets leases;
  for (const v1::BlobRef* blob : DistinctBlobRefs(manifest)) {
    leases.push_back({row.id, Bytes{blob->digest()}, row.expire_time, owner});
  }
  return transaction.RunEach(R"(
    INSERT INTO leases (temporary, digest, expire_time, owner) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (temporary, digest) DO UPDATE SET expire_time = ?3, owner = ?4)",
                             leases);
}

absl::StatusOr<std::vector<std::string>> FindUnleased(Transaction& transaction, const v1::Manifest& manifest,
                                                      int64_t owner) {
  const DigestList digests = DigestsOf(DistinctBlobRefs(manifest));
  ParameterSets sets;
  for (const absl::string_view digest : digests) sets.push_back({Bytes{digest}, owner});
  KEYREEL_ASSIGN_OR_RETURN(
      const std::vector<Rows> held,
      transaction.QueryEach("SELECT 1 FROM leases WHERE digest = ?1 AND owner = ?2 LIMIT 1", sets));
  std::vector<std::string> unleased;
  for (size_t index = 0; index < digests.size(); ++index) {
    if (held[index].empty()) unleased.emplace_back(digests[index]);
  }
  return unleased;
}

absl::Status SweepTemporaries(Transaction& transaction, absl::Time now) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run(R"(
    DELETE FROM blobs WHERE scope = ?1 AND digest IN (SELECT digest FROM leases WHERE expire_time <= ?2)
    AND NOT EXISTS (SELECT 1 FROM leases l WHERE l.digest = blobs.digest AND l.expire_time > ?2))",
                                          {kTemporaryScope, now}));
  KEYREEL_RETURN_IF_ERROR(transaction.Run("DELETE FROM leases WHERE expire_time <= ?1", {now}));
  return transaction.Run("DELETE FROM temporaries WHERE expire_time <= ?1", {now});
}

absl::StatusOr<uint64_t> TemporaryBytes(Transaction& transaction) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT max(temporary_bytes) FROM store", {}));
  return rows.front().Integer<uint64_t>(0);
}

}  // namespace keyreel
