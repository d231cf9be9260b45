// The tables of previews and live IDs, and of the leases that keep their blobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/manifest.pb.h"
#include "server/store/database.h"

namespace keyreel {

struct TemporaryRow {
  // keyreel://preview/... or keyreel://live/...
  std::string id;
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  uint32_t revision = 0;
  std::string digest;
  // Covers the skeleton, mesh and clip together.
  std::string bundle_digest;
  double duration = 0;
  absl::Time create_time;
  absl::Time expire_time;
};

// Finds nothing once it has expired, swept or not.
absl::StatusOr<std::optional<TemporaryRow>> FindTemporary(Transaction& transaction, const std::string& id,
                                                          absl::Time now);

// For one that was found in this transaction.
absl::StatusOr<v1::Manifest> GetTemporaryManifest(Transaction& transaction, const std::string& id);

// Adds or replaces it, and leases its blobs until it expires. Those of the content that it replaces last until
// `grace_end`, so that a download under way can finish.
absl::Status PutTemporary(Transaction& transaction, const TemporaryRow& row, const v1::Manifest& manifest,
                          absl::Time grace_end, int64_t owner);

// The blobs of `manifest` that a user has no lease on, and so must send.
absl::StatusOr<std::vector<std::string>> FindUnleased(Transaction& transaction, const v1::Manifest& manifest,
                                                      int64_t owner);

// Removes what has expired, and the blobs that nothing else has leased.
absl::Status SweepTemporaries(Transaction& transaction, absl::Time now);

// What all their manifests and blobs take.
absl::StatusOr<uint64_t> TemporaryBytes(Transaction& transaction);

}  // namespace keyreel
