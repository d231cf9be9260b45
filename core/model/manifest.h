// A bundle taken apart into a manifest and payloads, and put together again.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/model/payload.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/manifest.pb.h"

namespace keyreel {
namespace v1 {
class ResolveResponse;
}  // namespace v1

inline constexpr uint32_t kManifestVersion = 1;
// Of the source files that are kept with one version, together.
inline constexpr uint64_t kMaxSourceBytes = uint64_t{4} << 30;

struct Parcel {
  // Its blob references have digests, but no hashes or sizes.
  v1::Manifest manifest;
  // By digest. They share the bundle's memory.
  absl::flat_hash_map<std::string, Payload> payloads;
};

// `bundle` must be valid.
Parcel Split(const Bundle& bundle);

// Validates `manifest` and builds its bundle. `load` is called once for each digest, in the order of BlobRefs, and is
// trusted to give the payload that was asked for.
absl::StatusOr<Bundle> Assemble(const v1::Manifest& manifest,
                                absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)> load);

// The same for a manifest whose outline is known to be valid.
absl::StatusOr<Bundle> AssembleValid(const v1::Manifest& manifest,
                                     absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)> load);

// The bundle without its mesh and keys. `manifest` must have a valid outline.
absl::StatusOr<Bundle> OutlineOf(const v1::Manifest& manifest);

// Checks everything that needs no payloads: the format version, each part, and the digests by which they pin each
// other.
absl::Status ValidateOutline(const v1::Manifest& manifest);

// The same, within the lower size limit for what is to be stored.
absl::Status ValidateUpload(const v1::Manifest& manifest);

// Gives DATA_LOSS unless `manifest` has a valid outline and is the content that `info` describes.
absl::Status VerifyManifest(const v1::Manifest& manifest, const v1::VersionInfo& info);

// The same for a reply that may have been cooked.
absl::Status VerifyManifest(const v1::ResolveResponse& resolved);

// Checks that each blob is what its place in a manifest with a valid outline needs, and the total sizes.
absl::Status ValidateShapes(const v1::Manifest& manifest, absl::FunctionRef<Shape(const v1::BlobRef&)> shape_of);

// Leaves the mesh out, as if the clip had never had one.
void RemoveMesh(v1::Manifest& manifest);

// Puts its tracks in the order that a valid manifest has them.
void SortTracks(v1::ClipManifest& clip);

// Adds a copy of a file that the content was imported from.
void AddSource(Parcel& parcel, const std::string& name, absl::string_view bytes);

// Every reference, repeats included: geometries, images, the clip's, the dependencies', then sources.
std::vector<const v1::BlobRef*> BlobRefs(const v1::Manifest& manifest);
std::vector<const v1::BlobRef*> BlobRefs(const v1::ClipManifest& clip);
std::vector<v1::BlobRef*> MutableBlobRefs(v1::Manifest& manifest);

// The first reference to each digest, in the same order.
std::vector<const v1::BlobRef*> DistinctBlobRefs(const v1::Manifest& manifest);

}  // namespace keyreel
