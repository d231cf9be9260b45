// Decoding only the tracks in which some versions of a clip differ.
#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"
#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

// Takes from `clips` the tracks and curves that all of them have, digest for digest, and gives those.
v1::ClipManifest TakeSharedKeys(absl::Span<v1::ClipManifest* const> clips);

// Gives `clip` the tracks and curves that were taken.
void RestoreSharedKeys(const v1::ClipManifest& shared, v1::ClipManifest& clip);

// A version's own part of a manifest with the skeleton that it pins, and without source files or a pin on a mesh.
absl::StatusOr<v1::Manifest> GetWithSkeleton(const Visit& visit, const VersionRow& row);

// Decodes each blob once, however many manifests have it.
class KeyDecoder {
 public:
  KeyDecoder(Transaction& transaction, const Spool& spool) : transaction_(transaction), spool_(spool) {}

  // The blobs are in the spool, or else in `scope`.
  absl::StatusOr<Bundle> Decode(const v1::Manifest& manifest, int64_t scope);

 private:
  Transaction& transaction_;
  const Spool& spool_;
  absl::flat_hash_map<std::string, Payload> decoded_;
};

}  // namespace keyreel
