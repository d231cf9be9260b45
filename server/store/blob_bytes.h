// Reading blobs, from their rows or from the store's bucket. Whatever is read is verified against its hash.
#pragma once

#include <string>
#include <vector>

#include "server/store/blobs.h"
#include "server/store/store.h"

namespace keyreel {

// A blob that has been swept since it was found is UNAVAILABLE.
absl::StatusOr<std::string> ReadBlob(const Store& store, Transaction& transaction, const BlobRow& blob);
// The same outside a transaction.
absl::StatusOr<std::string> ReadBlob(const Store& store, const BlobRow& blob);

struct Lacking {
  // Missing or damaged, in the order that was asked.
  std::vector<std::string> digests;
  std::vector<BlobRow> damaged;
};

absl::StatusOr<Lacking> FindLacking(const Store& store, Transaction& transaction, int64_t scope,
                                    const DigestList& digests);

// Passes over those that `to` has already. A blob in a pack stays there, for both.
absl::Status CopyBlobs(const Store& store, Transaction& transaction, const DigestList& digests, int64_t from,
                       int64_t to);

}  // namespace keyreel
