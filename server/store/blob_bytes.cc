#include "server/store/blob_bytes.h"

#include "absl/container/flat_hash_set.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/batch.h"
#include "server/store/packs.h"

namespace keyreel {
namespace {

absl::StatusOr<std::string> Verified(const BlobRow& blob, absl::StatusOr<std::string> bytes) {
  if (!bytes.ok() || Sha256::Of(*bytes) == blob.hash) return bytes;
  return DamagedBlob(blob, "does not match its hash");
}

absl::StatusOr<std::string> ReadPacked(const Store& store, const BlobRow& blob) {
  KEYREEL_ASSIGN_OR_RETURN(Packs * packs, store.RequirePacks());
  return Verified(blob, packs->Read(blob));
}

absl::StatusOr<std::string> Complete(const Store& store, Transaction& transaction, LoadedBlob& blob) {
  return blob.bytes.empty() ? ReadBlob(store, transaction, blob.row) : Verified(blob.row, std::move(blob.bytes));
}

}  // namespace

absl::StatusOr<std::string> ReadBlob(const Store& store, Transaction& transaction, const BlobRow& blob) {
  if (!blob.pack.empty()) return ReadPacked(store, blob);
  KEYREEL_ASSIGN_OR_RETURN(auto found, FindBlobs(transaction, blob.scope, {blob.digest}, INT64_MAX));
  if (!found[0] || found[0]->row.hash != blob.hash) {
    return absl::UnavailableError("the content changed while it was being read. Try again.");
  }
  return found[0]->row.pack.empty() ? Verified(blob, std::move(found[0]->bytes)) : ReadPacked(store, found[0]->row);
}

absl::StatusOr<std::string> ReadBlob(const Store& store, const BlobRow& blob) {
  if (!blob.pack.empty()) return ReadPacked(store, blob);
  return store.database().Get(Database::Access::kRead,
                              [&](Transaction& transaction) { return ReadBlob(store, transaction, blob); });
}

absl::StatusOr<Lacking> FindLacking(const Store& store, Transaction& transaction, int64_t scope,
                                    const DigestList& digests) {
  KEYREEL_ASSIGN_OR_RETURN(auto found, FindBlobs(transaction, scope, digests, Batch::kBytes));
  Lacking lacking;
  for (size_t index = 0; index < digests.size(); ++index) {
    if (found[index]) {
      absl::Status read = Complete(store, transaction, *found[index]).status();
      if (read.ok()) continue;
      if (!absl::IsDataLoss(read)) return read;
      lacking.damaged.push_back(std::move(found[index]->row));
    }
    lacking.digests.emplace_back(digests[index]);
  }
  return lacking;
}

absl::Status CopyBlobs(const Store& store, Transaction& transaction, const DigestList& digests, int64_t from,
                       int64_t to) {
  KEYREEL_ASSIGN_OR_RETURN(const auto there, FindBlobs(transaction, to, digests));
  absl::flat_hash_set<absl::string_view> seen;
  DigestList wanted;
  for (size_t index = 0; index < digests.size(); ++index) {
    if (!there[index] && seen.insert(digests[index]).second) wanted.push_back(digests[index]);
  }
  KEYREEL_ASSIGN_OR_RETURN(auto found, FindBlobs(transaction, from, wanted, Batch::kBytes));
  BlobWriter writer(transaction);
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (!found[index]) return MissingBlob(std::string(wanted[index]));
    LoadedBlob& blob = *found[index];
    if (blob.row.pack.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(blob.bytes, Complete(store, transaction, blob));
    }
    blob.row.scope = to;
    KEYREEL_RETURN_IF_ERROR(writer.Add(std::move(blob)));
  }
  return writer.Flush();
}

}  // namespace keyreel
