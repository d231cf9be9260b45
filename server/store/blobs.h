// The table of blobs: each stored once in its scope, by the digest of its content.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/model/payload.h"
#include "keyreel/v1/manifest.pb.h"
#include "server/store/batch.h"
#include "server/store/database.h"

namespace keyreel {

// Any other scope is a project's ID.
inline constexpr int64_t kTemporaryScope = 0;

struct BlobRow {
  int64_t scope = kTemporaryScope;
  std::string digest;
  // Of the bytes as stored.
  std::string hash;
  uint64_t size = 0;
  Shape shape;
  // Where its bytes are. Empty if they are in the row.
  std::string pack;
  uint64_t pack_offset = 0;
};

struct LoadedBlob {
  BlobRow row;
  // Not verified. Empty if they were not read, and if they are in a pack.
  std::string bytes;
};

using DigestList = std::vector<absl::string_view>;

DigestList DigestsOf(const std::vector<const v1::BlobRef*>& refs);

// A result for each digest. Also reads each blob that takes no more than its share of `most_bytes`.
absl::StatusOr<std::vector<std::optional<LoadedBlob>>> FindBlobs(Transaction& transaction, int64_t scope,
                                                                 const DigestList& digests, uint64_t most_bytes = 0);

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest);

// The blobs that a temporary ID holds a lease on.
absl::StatusOr<std::vector<BlobRow>> ListLeasedBlobs(Transaction& transaction, const std::string& temporary);

// Up to `limit` blobs that follow `after`, in order of scope and digest.
absl::StatusOr<std::vector<BlobRow>> ListBlobs(Transaction& transaction, const BlobRow& after, int limit);

// In their order there.
absl::StatusOr<std::vector<BlobRow>> ListPackedBlobs(Transaction& transaction, const std::string& pack);

// Whether a project has a blob of over `size` that is in no pack.
absl::StatusOr<bool> HasLooseBlobs(Transaction& transaction, uint64_t size);

// Those that are in no pack come with their bytes.
absl::Status AddBlobs(Transaction& transaction, const std::vector<LoadedBlob>& blobs);

// Calls AddBlobs with as many at a time as a little memory holds.
class BlobWriter {
 public:
  explicit BlobWriter(Transaction& transaction) : transaction_(transaction) {}

  absl::Status Add(LoadedBlob blob) {
    batch_.Add(blob.bytes.size());
    blobs_.push_back(std::move(blob));
    return batch_.full() ? Flush() : absl::OkStatus();
  }

  absl::Status Flush() {
    batch_ = {};
    return AddBlobs(transaction_, std::exchange(blobs_, {}));
  }

 private:
  Transaction& transaction_;
  Batch batch_;
  std::vector<LoadedBlob> blobs_;
};

// Says that each is now in the pack that it names. One that has gone or changed meanwhile is left alone.
absl::Status MoveBlobs(Transaction& transaction, const std::vector<BlobRow>& blobs);

absl::Status RemoveBlob(Transaction& transaction, const BlobRow& blob);
absl::Status RemoveScope(Transaction& transaction, int64_t scope);

// The error for a blob that a stored manifest refers to and the table lacks.
absl::Status MissingBlob(const std::string& digest);
absl::Status DamagedBlob(const BlobRow& blob, absl::string_view cause);

}  // namespace keyreel
