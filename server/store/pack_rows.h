// The table of packs: the objects in a bucket, each of which holds some blobs end to end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace keyreel {

struct PackRow {
  // Random bytes.
  std::string name;
  uint64_t size = 0;
  // What the blobs that are still in it take. Only ListPacks gives it.
  uint64_t used = 0;
};

// Each counts as unused from `now`, until UsePack. One that has a row is left as it is.
absl::Status AddPacks(Transaction& transaction, const std::vector<PackRow>& packs, absl::Time now);

// Before a blob is said to be in it. UNAVAILABLE if it has been collected.
absl::Status UsePack(Transaction& transaction, const std::string& name);

absl::StatusOr<bool> HasPackedBlobs(Transaction& transaction);

// Up to `limit` whose names follow `after`, in order.
absl::StatusOr<std::vector<PackRow>> ListPacks(Transaction& transaction, const std::string& after, int limit);

// Notes `now` on each of `names` that has just been found to have no blob. Removes the rows of those that have had none
// since `before`, and gives their names.
absl::StatusOr<std::vector<std::string>> RetirePacks(Transaction& transaction, const std::vector<std::string>& names,
                                                     absl::Time now, absl::Time before);

}  // namespace keyreel
