// Previews and live IDs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

// `destination` is a preview or a live ID.
absl::Status ValidateTemporary(const v1::Destination& destination);

// Those that the caller has not sent before. Another user's do not count, so that knowing a digest gives nothing.
absl::StatusOr<std::vector<std::string>> MissingTemporaryBlobs(const Visit& visit, const v1::Manifest& manifest);

// Stores or renews it, unless all temporary content together would then take over `quota` bytes.
// `destination` must be valid, and `manifest` must have a valid outline.
absl::StatusOr<v1::Receipt> PutTemporaryContent(const Visit& visit, const v1::Destination& destination,
                                                v1::Manifest manifest, const Spool& spool, uint64_t quota);

absl::Status OverQuota(uint64_t quota);

}  // namespace keyreel
