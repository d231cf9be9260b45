// Everything that an ID stands for: a version with its skeleton, its mesh and what it uses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "keyreel/v1/transfer_service.pb.h"
#include "server/library/lookup.h"
#include "server/store/blobs.h"

namespace keyreel {

struct Resolved {
  v1::ResolveResponse response;
  // What may be read through this ID, by digest.
  absl::flat_hash_map<std::string, BlobRow> blobs;
  // The bytes of those that are in memory already, by digest. A cooked clip's are nowhere else.
  absl::flat_hash_map<std::string, std::string> bytes;
  // Others that were asked for, which are in packs or are larger than most.
  std::vector<std::string> unread;
  // These two are empty for a temporary ID. A new version of one of the assets may change the response.
  int64_t project = 0;
  std::vector<int64_t> assets;
  // Those that its reader needs a role in.
  std::vector<int64_t> projects;
};

// Also reads the blobs of its clips, unverified, or lists them as unread, as far as they fit in `key_bytes`.
absl::StatusOr<Resolved> ResolveId(const Visit& visit, absl::string_view id, uint64_t key_bytes = 0);

// For a version that the caller may read, even in the trash.
absl::StatusOr<Resolved> ResolveRow(const Visit& visit, const VersionRow& row);

// Gives the manifest's blob references their hashes and sizes.
absl::Status DescribeBlobs(Resolved& resolved);

}  // namespace keyreel
