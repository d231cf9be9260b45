#include "server/store/blobs.h"

#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<BlobRow>> SelectBlobs(Transaction& transaction, absl::string_view condition,
                                                 std::initializer_list<Parameter> parameters) {
  constexpr absl::string_view kSelect =
      "SELECT scope, digest, hash, size, kind, decoded_bytes, width, skin_joints FROM blobs WHERE ";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, condition), parameters));
  std::vector<BlobRow> blobs;
  for (Row& row : rows) {
    blobs.push_back(
        {row.Integer(0),
         row.Take(1),
         row.Take(2),
         row.Integer<uint64_t>(3),
         {row.Integer<Shape::Kind>(4), row.Integer<uint64_t>(5), row.Integer<uint32_t>(6), row.Integer<uint32_t>(7)}});
  }
  return blobs;
}

}  // namespace

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest) {
  KEYREEL_ASSIGN_OR_RETURN(auto blobs, SelectBlobs(transaction, "scope = ?1 AND digest = ?2", {scope, Bytes{digest}}));
  return blobs.empty() ? std::nullopt : std::optional(std::move(blobs.front()));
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
    return absl::DataLossError(absl::StrCat("the store is damaged: blob ", Hex(blob.digest),
                                            " does not match its hash. Restore it from a backup."));
  }
  return bytes;
}

absl::Status AddBlob(Transaction& transaction, const BlobRow& blob, absl::string_view bytes) {
  return transaction.Run(R"(
    INSERT INTO blobs (scope, digest, hash, size, kind, decoded_bytes, width, skin_joints, data)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9))",
                         {blob.scope, Bytes{blob.digest}, Bytes{blob.hash}, blob.size, blob.shape.kind,
                          blob.shape.decoded_bytes, blob.shape.width, blob.shape.skin_joints, Bytes{bytes}});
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
