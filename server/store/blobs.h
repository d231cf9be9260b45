// The table of blobs: each stored once in its scope, by the digest of its content.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/payload.h"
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
};

absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest);

// The same, and if it has at most `most_bytes`, its bytes too. They are not verified.
absl::StatusOr<std::optional<BlobRow>> FindBlob(Transaction& transaction, int64_t scope, const std::string& digest,
                                                uint64_t most_bytes, std::string& bytes);

// The blobs that a temporary ID holds a lease on.
absl::StatusOr<std::vector<BlobRow>> ListLeasedBlobs(Transaction& transaction, const std::string& temporary);

// Up to `limit` blobs that follow `after`, in order of scope and digest.
absl::StatusOr<std::vector<BlobRow>> ListBlobs(Transaction& transaction, const BlobRow& after, int limit);

// Verifies the bytes against their hash. A blob that has been swept since it was found is UNAVAILABLE.
absl::StatusOr<std::string> ReadBlob(Transaction& transaction, const BlobRow& blob);

absl::StatusOr<bool> IsDamaged(Transaction& transaction, const BlobRow& blob);

absl::Status AddBlob(Transaction& transaction, const BlobRow& blob, absl::string_view bytes);

absl::Status RemoveBlob(Transaction& transaction, const BlobRow& blob);

// Does nothing if `to` has it already.
absl::Status CopyBlob(Transaction& transaction, const std::string& digest, int64_t from, int64_t to);

// The error for a blob that a stored manifest refers to and the table lacks.
absl::Status MissingBlob(const std::string& digest);

}  // namespace keyreel
