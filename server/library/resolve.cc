#include "server/library/resolve.h"

#include <utility>

#include "core/model/manifest.h"
#include "core/model/mesh_rules.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/dependencies.h"
#include "server/library/placement.h"

namespace keyreel {
namespace {

using BlobList = std::vector<const v1::BlobRef*>;

bool Fits(const v1::Mesh& outline, const v1::Skeleton& skeleton) {
  JointIndex joints;
  for (const v1::Joint& joint : skeleton.joints()) joints.emplace(joint.name(), joints.size());
  return ValidateMeshJoints(outline, joints).ok();
}

class Resolver {
 public:
  Resolver(const Visit& visit, uint64_t key_bytes) : visit_(visit), key_bytes_(key_bytes) {}

  // For a VersionRow or a TemporaryRow.
  template <typename Subject>
  absl::StatusOr<Resolved> Run(const Subject& row) {
    KEYREEL_RETURN_IF_ERROR(Gather(row));
    KEYREEL_RETURN_IF_ERROR(DescribeBlobs(resolved_));
    if (manifest().has_clip()) manifest().mutable_clip()->mutable_outline()->set_complete(true);
    resolved_.projects.assign(visit_.traces.projects.begin(), visit_.traces.projects.end());
    return std::move(resolved_);
  }

 private:
  v1::Manifest& manifest() { return *resolved_.response.mutable_manifest(); }

  // Adds blobs to what may be read.
  absl::Status Allow(int64_t scope, const BlobList& refs, bool keys) {
    DigestList digests = DigestsOf(refs);
    std::erase_if(digests, [&](absl::string_view digest) { return resolved_.blobs.contains(digest); });
    KEYREEL_ASSIGN_OR_RETURN(auto found, FindBlobs(visit_.transaction, scope, digests, keys ? key_bytes_ : 0));
    resolved_.blobs.reserve(resolved_.blobs.size() + digests.size());
    for (size_t index = 0; index < digests.size(); ++index) {
      if (!found[index]) return MissingBlob(std::string(digests[index]));
      const auto [entry, added] = resolved_.blobs.emplace(digests[index], std::move(found[index]->row));
      if (!added || !keys || entry->second.size > key_bytes_) continue;
      key_bytes_ -= entry->second.size;
      if (found[index]->bytes.empty()) {
        resolved_.unread.push_back(entry->first);
      } else {
        resolved_.bytes.emplace(entry->first, std::move(found[index]->bytes));
      }
    }
    return absl::OkStatus();
  }

  // A default mesh that does not fit the joints is left out.
  absl::Status IncludeMesh(Pin pin) {
    if (!pin) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetUsed(visit_, pin));
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest part, GetManifest(visit_.transaction, pin));
    part.clear_sources();
    if (!Fits(part.mesh().outline(), manifest().skeleton().skeleton())) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(Allow(row.asset.project, BlobRefs(part), false));
    manifest().set_allocated_mesh(part.release_mesh());
    return absl::OkStatus();
  }

  absl::Status IncludeDependencies() {
    KEYREEL_ASSIGN_OR_RETURN(const auto added, AddDependencies(visit_, manifest()));
    for (const v1::DependencyManifest& part : manifest().dependencies()) {
      const VersionRow& row = added.at(part.reference().digest());
      resolved_.assets.push_back(row.skeleton.asset);
      KEYREEL_RETURN_IF_ERROR(Allow(row.asset.project, BlobRefs(part.clip()), true));
    }
    return absl::OkStatus();
  }

  absl::Status Gather(const VersionRow& row) {
    *resolved_.response.mutable_info() = InfoOf(visit_, row);
    resolved_.project = row.asset.project;
    resolved_.assets = {row.asset.id, row.skeleton.asset};
    KEYREEL_ASSIGN_OR_RETURN(manifest(), GetManifest(visit_.transaction, row.pin()));
    KEYREEL_RETURN_IF_ERROR(Allow(row.asset.project, BlobRefs(manifest().clip()), true));
    KEYREEL_RETURN_IF_ERROR(Allow(row.asset.project, BlobRefs(manifest()), false));
    if (row.asset.type == v1::ASSET_TYPE_SKELETON) return IncludeMesh(row.mesh);
    KEYREEL_ASSIGN_OR_RETURN(StoredRig rig, GetCaughtUpMessage(visit_, row.skeleton));
    resolved_.response.set_newest_skeleton(VersionId(rig.row.asset.id, rig.row.version));
    *manifest().mutable_skeleton()->mutable_skeleton() = std::move(rig.skeleton);
    if (row.asset.type == v1::ASSET_TYPE_MESH) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(IncludeMesh(row.mesh ? row.mesh : rig.row.mesh));
    return IncludeDependencies();
  }

  absl::Status Gather(const TemporaryRow& row) {
    *resolved_.response.mutable_info() = InfoOf(visit_, row);
    KEYREEL_ASSIGN_OR_RETURN(manifest(), GetTemporaryManifest(visit_.transaction, row.id));
    KEYREEL_RETURN_IF_ERROR(Allow(kTemporaryScope, BlobRefs(manifest().clip()), true));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<BlobRow> blobs, ListLeasedBlobs(visit_.transaction, row.id));
    for (const BlobRow& blob : blobs) resolved_.blobs.emplace(blob.digest, blob);
    return absl::OkStatus();
  }

  const Visit& visit_;
  uint64_t key_bytes_;
  Resolved resolved_;
};

}  // namespace

absl::Status DescribeBlobs(Resolved& resolved) {
  for (v1::BlobRef* ref : MutableBlobRefs(*resolved.response.mutable_manifest())) {
    const auto blob = resolved.blobs.find(ref->digest());
    if (blob == resolved.blobs.end()) return MissingBlob(ref->digest());
    ref->set_hash(blob->second.hash);
    ref->set_size(blob->second.size);
  }
  return absl::OkStatus();
}

absl::StatusOr<Resolved> ResolveId(const Visit& visit, absl::string_view id, uint64_t key_bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId parsed, ParseId(id));
  if (parsed.temporary()) {
    KEYREEL_ASSIGN_OR_RETURN(const TemporaryRow row, LookUpTemporary(visit, parsed));
    return Resolver(visit, key_bytes).Run(row);
  }
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, parsed));
  return Resolver(visit, key_bytes).Run(row);
}

absl::StatusOr<Resolved> ResolveRow(const Visit& visit, const VersionRow& row) { return Resolver(visit, 0).Run(row); }

}  // namespace keyreel
