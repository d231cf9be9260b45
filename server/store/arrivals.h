// The table of blobs whose uploads have not finished. Each belongs to the user who sent it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/store/database.h"

namespace keyreel {

// What a row counts for beside its blob, so that tiny ones are bounded too.
inline constexpr uint64_t kArrivalOverhead = 256;

struct ArrivalBytes {
  uint64_t own = 0;
  uint64_t all = 0;
};

absl::StatusOr<bool> HasArrivals(Transaction& transaction, int64_t user);
absl::StatusOr<ArrivalBytes> MeasureArrivals(Transaction& transaction, int64_t user);

// Finds nothing once it has expired, swept or not. The bytes are not verified.
absl::StatusOr<std::optional<std::string>> FindArrival(Transaction& transaction, int64_t user,
                                                       const std::string& digest, absl::Time now);

absl::Status PutArrival(Transaction& transaction, int64_t user, const std::string& digest, absl::string_view bytes,
                        absl::Time expire_time);
absl::Status RemoveArrival(Transaction& transaction, int64_t user, const std::string& digest);

// Removes some of what has expired, and says whether there was any.
absl::StatusOr<bool> SweepArrivals(Transaction& transaction, absl::Time now);

}  // namespace keyreel
