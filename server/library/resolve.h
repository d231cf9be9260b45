// Everything that an ID stands for: a version with its skeleton and mesh.
#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "keyreel/v1/transfer_service.pb.h"
#include "server/library/lookup.h"
#include "server/store/blobs.h"

namespace keyreel {

struct Resolved {
  v1::ResolveResponse response;
  // What may be read through this ID, by digest.
  absl::flat_hash_map<std::string, BlobRow> blobs;
};

absl::StatusOr<Resolved> ResolveId(const Visit& visit, absl::string_view id);

}  // namespace keyreel
