// The tables through which a collection of garbage learns what has been written since it began.
#pragma once

#include <cstdint>
#include <vector>

#include "server/store/catalog.h"

namespace keyreel {

// Takes over from any other, and gives a number for the calls below.
absl::StatusOr<int64_t> BeginCollection(Transaction& transaction);

// Removes and gives some versions that may have got blobs since then: under `limit` only if that was all. They may have
// been purged too. ABORTED if another collection has taken over.
absl::StatusOr<std::vector<Pin>> TakeUnmarked(Transaction& transaction, int64_t collection, int limit);

absl::Status EndCollection(Transaction& transaction, int64_t collection);

// Up to `limit` versions that follow `after`, in order.
absl::StatusOr<std::vector<Pin>> ListPinsAfter(Transaction& transaction, Pin after, int limit);

}  // namespace keyreel
