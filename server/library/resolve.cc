#include "server/library/resolve.h"

#include "core/model/manifest.h"
#include "core/model/mesh_rules.h"
#include "core/model/messages.h"
#include "core/platform/status.h"
#include "server/library/placement.h"

namespace keyreel {
namespace {

// Adds a version's own part to the manifest, and its blobs to what may be read.
absl::Status Include(const Visit& visit, const VersionRow& row, const v1::Manifest& part, Resolved& resolved) {
  for (const v1::BlobRef* ref : DistinctBlobRefs(part)) {
    KEYREEL_ASSIGN_OR_RETURN(std::optional<BlobRow> blob,
                             FindBlob(visit.transaction, row.asset.project, ref->digest()));
    if (!blob) return MissingBlob(ref->digest());
    resolved.blobs.emplace(ref->digest(), *std::move(blob));
  }
  resolved.response.mutable_manifest()->MergeFrom(part);
  return absl::OkStatus();
}

// A default mesh that does not fit the joints is left out.
absl::Status IncludeMesh(const Visit& visit, Pin pin, const Skeleton& skeleton, Resolved& resolved) {
  if (!pin) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(visit.transaction, pin));
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest part, GetManifest(visit.transaction, pin));
  part.clear_sources();
  if (!ValidateMeshJoints(part.mesh().outline(), IndexJoints(skeleton)).ok()) return absl::OkStatus();
  return Include(visit, row, part, resolved);
}

// For a clip or a mesh.
absl::Status IncludeCharacter(const Visit& visit, const VersionRow& row, Resolved& resolved) {
  KEYREEL_ASSIGN_OR_RETURN(const Rig rig, GetCaughtUpRig(visit, row.skeleton));
  const auto& [supplier, skeleton] = rig;
  resolved.response.set_newest_skeleton(VersionId(supplier.asset.id, supplier.version));
  *resolved.response.mutable_manifest()->mutable_skeleton()->mutable_skeleton() = ToMessage(skeleton);
  if (row.asset.type == v1::ASSET_TYPE_MESH) return absl::OkStatus();
  return IncludeMesh(visit, row.mesh ? row.mesh : supplier.mesh, skeleton, resolved);
}

absl::Status ResolveVersion(const Visit& visit, const AssetId& id, Resolved& resolved) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, id));
  *resolved.response.mutable_info() = InfoOf(visit, row);
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest own, GetManifest(visit.transaction, row.pin()));
  KEYREEL_RETURN_IF_ERROR(Include(visit, row, own, resolved));
  if (row.asset.type != v1::ASSET_TYPE_SKELETON) return IncludeCharacter(visit, row, resolved);
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, GetSkeleton(visit.transaction, row.pin()));
  return IncludeMesh(visit, row.mesh, skeleton, resolved);
}

absl::Status ResolveTemporary(const Visit& visit, const AssetId& id, Resolved& resolved) {
  KEYREEL_ASSIGN_OR_RETURN(const TemporaryRow row, LookUpTemporary(visit, id));
  *resolved.response.mutable_info() = InfoOf(visit, row);
  KEYREEL_ASSIGN_OR_RETURN(*resolved.response.mutable_manifest(), GetTemporaryManifest(visit.transaction, row.id));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<BlobRow> blobs, ListLeasedBlobs(visit.transaction, row.id));
  for (const BlobRow& blob : blobs) resolved.blobs.emplace(blob.digest, blob);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Resolved> ResolveId(const Visit& visit, absl::string_view id) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId parsed, ParseId(id));
  Resolved resolved;
  KEYREEL_RETURN_IF_ERROR(parsed.temporary() ? ResolveTemporary(visit, parsed, resolved)
                                             : ResolveVersion(visit, parsed, resolved));
  v1::Manifest& manifest = *resolved.response.mutable_manifest();
  for (v1::BlobRef* ref : MutableBlobRefs(manifest)) {
    const auto blob = resolved.blobs.find(ref->digest());
    if (blob == resolved.blobs.end()) return MissingBlob(ref->digest());
    ref->set_hash(blob->second.hash);
    ref->set_size(blob->second.size);
  }
  if (manifest.has_clip()) manifest.mutable_clip()->mutable_outline()->set_complete(true);
  return resolved;
}

}  // namespace keyreel
