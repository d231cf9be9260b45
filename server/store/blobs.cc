#include "server/store/blobs.h"

#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

BlobRow ToBlob(Row& row) {
  return {row.Integer(0),
          row.Take(1),
          row.Take(2),
          row.Integer<uint64_t>(3),
          {row.Integer<Shape::Kind>(4), row.Integer<uint64_t>(5), row.Integer<uint32_t>(6), row.Integer<uint32_t>(7)}};
}

absl::StatusOr<std::vector<BlobRow>> SelectBlobs(Transaction& transaction, absl::string_view condition,
                                                 std::initializer_list<Parameter> parameters) {
  constexpr absl::string_view kSelect =
      "SELECT scope, digest, hash, size, kind, decoded_bytes, width, skin_joints FROM blobs WHERE ";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, condition), parameters));
  std::vector<BlobRow> blobs;
  for (Row& row : rows) blobs.push_back(ToBlob(row));
  return blobs;
}

}  // namespace

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest) {
  std::string unread;
  return FindBlob(transaction, scope, digest, 0, unread);
}

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest,
                                                uint64_t most_bytes, std::string& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT scope, digest, hash, size, kind, decoded_bytes, width, skin_joints, CASE WHEN size <= ?3 THEN data END
    FROM blobs WHERE scope = ?1 AND digest = ?2)",
                                                        {scope, Bytes{digest}, most_bytes}));
  if (rows.empty()) return std::nullopt;
  bytes = rows[0].Take(8);
  return ToBlob(rows[0]);
}

absl::StatusOr<std::vector<BlobRow>> ListLeasedBlobs(Transaction& transaction, const std::string& temporary) {
  return SelectBlobs(transaction, "scope = ?1 AND digest IN (SELECT digest FROM leases WHERE temporary = ?2)",
                     {kTemporaryScope, temporary});
}

absl::StatusOr<std::vector<BlobRow>> ListBlobs(Transaction& transaction, const BlobRow& after, int limit) {
  return SelectBlobs(transaction, "(scope, digest) > (?1, ?2) ORDER BY scope, digest LIMIT ?3",
                     {after.scope, Bytes{after.digest}, limit});
}

absl::StatusOr<std::string> ReadBlob(Transaction& transaction, const BlobRow& blob) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows,
                           transaction.Query("SELECT data FROM blobs WHERE scope = ?1 AND digest = ?2 AND hash = ?3",
                                             {blob.scope, Bytes{blob.digest}, Bytes{blob.hash}}));
  if (rows.empty()) return absl::UnavailableError("the content changed while it was being read. Try again.");
  std::string bytes = rows[0].Take(0);
  if (Sha256::Of(bytes) != blob.hash) {
    return absl::DataLossError(
        absl::StrCat("the store is damaged: blob ", Hex(blob.digest),
                     " does not match its hash. Upload the same content again, or restore a backup."));
  }
  return bytes;
}

absl::StatusOr<bool> IsDamaged(Transaction& transaction, const BlobRow& blob) {
  absl::Status read = ReadBlob(transaction, blob).status();
  if (read.ok() || absl::IsDataLoss(read)) return !read.ok();
  return read;
}

absl::Status AddBlob(Transaction& transaction, const BlobRow& blob, absl::string_view bytes) {
  return transaction.Run(R"(
    INSERT INTO blobs (scope, digest, hash, size, kind, decoded_bytes, width, skin_joints, data)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9))",
                         {blob.scope, Bytes{blob.digest}, Bytes{blob.hash}, blob.size, blob.shape.kind,
                          blob.shape.decoded_bytes, blob.shape.width, blob.shape.skin_joints, Bytes{bytes}});
}

absl::Status RemoveBlob(Transaction& transaction, const BlobRow& blob) {
  return transaction.Run("DELETE FROM blobs WHERE scope = ?1 AND digest = ?2", {blob.scope, Bytes{blob.digest}});
}

absl::Status CopyBlob(Transaction& transaction, const std::string& digest, int64_t from, int64_t to) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> there, FindBlob(transaction, to, digest));
  if (there) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(std::optional<BlobRow> blob, FindBlob(transaction, from, digest));
  if (!blob) return MissingBlob(digest);
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadBlob(transaction, *blob));
  blob->scope = to;
  return AddBlob(transaction, *blob, bytes);
}

absl::Status MissingBlob(const std::string& digest) {
  return absl::DataLossError(
      absl::StrCat("the store is damaged: blob ", Hex(digest), " is missing. Restore it from a backup."));
}

}  // namespace keyreel
