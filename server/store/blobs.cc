#include "server/store/blobs.h"

#include <set>

#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/pack_rows.h"

namespace keyreel {
namespace {

constexpr absl::string_view kColumns =
    "scope, digest, hash, size, kind, decoded_bytes, width, skin_joints, pack, pack_offset";

BlobRow ToBlob(Row& row) {
  return {row.Integer(0),
          row.Take(1),
          row.Take(2),
          row.Integer<uint64_t>(3),
          {row.Integer<Shape::Kind>(4), row.Integer<uint64_t>(5), row.Integer<uint32_t>(6), row.Integer<uint32_t>(7)},
          row.Take(8),
          row.Integer<uint64_t>(9)};
}

absl::StatusOr<std::vector<BlobRow>> SelectBlobs(Transaction& transaction, absl::string_view condition,
                                                 Parameters parameters) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query(absl::StrCat("SELECT ", kColumns, " FROM blobs WHERE ", condition), parameters));
  std::vector<BlobRow> blobs;
  for (Row& row : rows) blobs.push_back(ToBlob(row));
  return blobs;
}

absl::Status UsePacks(Transaction& transaction, const std::set<std::string>& packs) {
  for (const std::string& pack : packs) {
    if (!pack.empty()) KEYREEL_RETURN_IF_ERROR(UsePack(transaction, pack));
  }
  return absl::OkStatus();
}

}  // namespace

DigestList DigestsOf(const std::vector<const v1::BlobRef*>& refs) {
  DigestList digests;
  digests.reserve(refs.size());
  for (const v1::BlobRef* ref : refs) digests.emplace_back(ref->digest());
  return digests;
}

absl::StatusOr<std::vector<std::optional<LoadedBlob>>> FindBlobs(Transaction& transaction, int64_t scope,
                                                                 const DigestList& digests, uint64_t most_bytes) {
  static const std::string sql = absl::StrCat(
      "SELECT ", kColumns, ", CASE WHEN size <= ?3 THEN data END FROM blobs WHERE scope = ?1 AND digest = ?2");
  ParameterSets sets;
  for (const absl::string_view digest : digests) sets.push_back({scope, Bytes{digest}, most_bytes / digests.size()});
  KEYREEL_ASSIGN_OR_RETURN(std::vector<Rows> found, transaction.QueryEach(sql, sets));
  std::vector<std::optional<LoadedBlob>> blobs(digests.size());
  for (size_t index = 0; index < found.size(); ++index) {
    for (Row& row : found[index]) blobs[index] = {ToBlob(row), row.Take(10)};
  }
  return blobs;
}

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest) {
  return First(SelectBlobs(transaction, "scope = ?1 AND digest = ?2", {scope, Bytes{digest}}));
}

absl::StatusOr<std::vector<BlobRow>> ListLeasedBlobs(Transaction& transaction, const std::string& temporary) {
  return SelectBlobs(transaction, "scope = ?1 AND digest IN (SELECT digest FROM leases WHERE temporary = ?2)",
                     {kTemporaryScope, temporary});
}

absl::StatusOr<std::vector<BlobRow>> ListBlobs(Transaction& transaction, const BlobRow& after, int limit) {
  return SelectBlobs(transaction, "(scope, digest) > (?1, ?2) ORDER BY scope, digest LIMIT ?3",
                     {after.scope, Bytes{after.digest}, limit});
}

absl::StatusOr<std::vector<BlobRow>> ListPackedBlobs(Transaction& transaction, const std::string& pack) {
  return SelectBlobs(transaction, "pack = ?1 ORDER BY pack_offset", {Bytes{pack}});
}

absl::StatusOr<bool> HasLooseBlobs(Transaction& transaction, uint64_t size) {
  KEYREEL_ASSIGN_OR_RETURN(
      const auto blobs,
      SelectBlobs(transaction, "scope > ?1 AND pack IS NULL AND size > ?2 LIMIT 1", {kTemporaryScope, size}));
  return !blobs.empty();
}

absl::Status AddBlobs(Transaction& transaction, const std::vector<LoadedBlob>& blobs) {
  std::set<std::string> packs;
  ParameterSets sets;
  uint64_t temporary_bytes = 0;
  for (const auto& [row, bytes] : blobs) {
    if (row.scope == kTemporaryScope) temporary_bytes += row.size;
    packs.insert(row.pack);
    sets.push_back({row.scope, Bytes{row.digest}, Bytes{row.hash}, row.size, row.shape.kind, row.shape.decoded_bytes,
                    row.shape.width, row.shape.skin_joints, Bytes{row.pack}, row.pack_offset,
                    Bytes{row.pack.empty() ? absl::string_view(bytes) : ""}});
  }
  KEYREEL_RETURN_IF_ERROR(UsePacks(transaction, packs));
  if (temporary_bytes > 0) {
    KEYREEL_RETURN_IF_ERROR(
        transaction.Run("UPDATE store SET temporary_bytes = temporary_bytes + ?1", {temporary_bytes}));
  }
  return transaction.RunEach(absl::StrCat("INSERT INTO blobs (", kColumns,
                                          ", data) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, nullif(?9, x''), ?10, ?11)"),
                             sets);
}

absl::Status MoveBlobs(Transaction& transaction, const std::vector<BlobRow>& blobs) {
  std::set<std::string> packs;
  ParameterSets sets;
  for (const BlobRow& blob : blobs) {
    packs.insert(blob.pack);
    sets.push_back({blob.scope, Bytes{blob.digest}, Bytes{blob.hash}, Bytes{blob.pack}, blob.pack_offset});
  }
  KEYREEL_RETURN_IF_ERROR(UsePacks(transaction, packs));
  return transaction.RunEach(
      "UPDATE blobs SET pack = ?4, pack_offset = ?5, data = x'' WHERE scope = ?1 AND digest = ?2 AND hash = ?3", sets);
}

absl::Status RemoveBlob(Transaction& transaction, const BlobRow& blob) {
  return transaction.Run("DELETE FROM blobs WHERE scope = ?1 AND digest = ?2", {blob.scope, Bytes{blob.digest}});
}

absl::Status RemoveScope(Transaction& transaction, int64_t scope) {
  return transaction.Run("DELETE FROM blobs WHERE scope = ?1", {scope});
}

absl::Status MissingBlob(const std::string& digest) {
  return absl::DataLossError(
      absl::StrCat("the store is damaged: blob ", Hex(digest), " is missing. Restore it from a backup."));
}

absl::Status DamagedBlob(const BlobRow& blob, absl::string_view cause) {
  return absl::DataLossError(absl::StrCat("the store is damaged: blob ", Hex(blob.digest), " ", cause,
                                          ". Upload the same content again, or restore a backup."));
}

}  // namespace keyreel
