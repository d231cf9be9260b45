#include "server/library/version_writer.h"

#include "core/edit/build.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/platform/status.h"

namespace keyreel {

Draft DraftSkeleton(const AssetRow& asset, const Skeleton& skeleton, const VersionRow* mesh) {
  const std::string mesh_digest = mesh != nullptr ? mesh->digest : "";
  Draft draft{.row = {.asset = asset,
                      .digest = SkeletonDigest(skeleton, mesh_digest),
                      .likeness = HierarchyDigest(skeleton),
                      .extent = RestExtent(skeleton),
                      .mesh = mesh != nullptr ? mesh->pin() : Pin{}}};
  *draft.manifest.mutable_skeleton()->mutable_skeleton() = ToMessage(skeleton);
  draft.manifest.mutable_skeleton()->set_mesh_digest(mesh_digest);
  return draft;
}

Draft DraftMesh(const AssetRow& asset, const v1::MeshManifest& mesh, Pin skeleton) {
  const std::string digest = MeshDigest(mesh);
  Draft draft{.row = {.asset = asset, .digest = digest, .likeness = digest, .skeleton = skeleton}};
  *draft.manifest.mutable_mesh() = mesh;
  return draft;
}

Draft DraftClip(const AssetRow& asset, const v1::ClipManifest& clip, Pin skeleton, Pin mesh) {
  Draft draft{.row = {.asset = asset,
                      .digest = ClipDigest(clip),
                      .skeleton = skeleton,
                      .mesh = mesh,
                      .duration = clip.outline().length()}};
  *draft.manifest.mutable_clip() = clip;
  draft.manifest.mutable_clip()->mutable_outline()->clear_complete();
  return draft;
}

bool SameContent(const VersionRow& a, const VersionRow& b) { return a.digest == b.digest && a.skeleton == b.skeleton; }

absl::StatusOr<VersionRow> VersionWriter::Add(Draft draft) const {
  draft.manifest.set_format_version(kManifestVersion);
  draft.row.create_time = visit_.now;
  draft.row.provenance = provenance_;
  draft.row.provenance.set_source_kept(!draft.manifest.sources().empty());
  if (spool_ != nullptr) {
    KEYREEL_RETURN_IF_ERROR(spool_->Store(visit_.transaction, draft.row.asset.project, draft.manifest));
  }
  KEYREEL_RETURN_IF_ERROR(AddVersion(visit_.transaction, draft.row, draft.manifest));
  return std::move(draft.row);
}

absl::Status VersionWriter::AddSources(VersionRow& row, const v1::Manifest& upload) const {
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(visit_.transaction, row.pin()));
  *manifest.mutable_sources() = upload.sources();
  row.provenance.set_source_kept(true);
  if (spool_ != nullptr) KEYREEL_RETURN_IF_ERROR(spool_->Store(visit_.transaction, row.asset.project, manifest));
  return SetSources(visit_.transaction, row, manifest);
}

absl::StatusOr<AssetRow> VersionWriter::AddHelperAsset(absl::string_view project, v1::AssetType type,
                                                       absl::string_view name) const {
  const std::string stem = absl::StrCat(project, type == v1::ASSET_TYPE_MESH ? "/meshes/" : "/skeletons/", name);
  for (int attempt = 1;; ++attempt) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string candidate,
                             NormalizeName(attempt == 1 ? stem : absl::StrCat(stem, "-", attempt)));
    KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(visit_.transaction, candidate));
    if (!taken) return AddAsset(visit_.transaction, candidate, type);
  }
}

}  // namespace keyreel
