// The table of locks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/catalog.h"

namespace keyreel {

struct LockRow {
  int64_t asset = 0;
  std::string owner;
  std::string message;
  absl::Time create_time;
  absl::Time expire_time;
};

// Only a lock that lasts past `now` is found or listed.
absl::StatusOr<std::optional<LockRow>> FindLock(Transaction& transaction, int64_t asset, absl::Time now);
// In the order of the assets' names. The filter's `type` and `developers` do not apply.
absl::StatusOr<std::vector<LockRow>> ListLockRows(Transaction& transaction, const HeadFilter& filter, absl::Time now);

// Replaces any other on that asset.
absl::Status PutLock(Transaction& transaction, const LockRow& lock);
absl::Status RemoveLock(Transaction& transaction, int64_t asset);

}  // namespace keyreel
