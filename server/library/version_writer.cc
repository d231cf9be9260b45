#include "server/library/version_writer.h"

#include "core/edit/build.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/links.h"
#include "server/store/blob_bytes.h"
#include "server/store/uses.h"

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

Draft DraftComposition(const AssetRow& asset, const v1::CompositionManifest& composition, Pin skeleton,
                       double duration) {
  Draft draft{
      .row = {.asset = asset, .digest = CompositionDigest(composition), .skeleton = skeleton, .duration = duration}};
  *draft.manifest.mutable_composition() = composition;
  return draft;
}

absl::Status ValidateProvenance(const v1::Provenance& provenance) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.author().size(), 256, "the author's name"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.message().size(), 16384, "the message"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.source_path().size(), 4096, "the source's path"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.source_digest().size(), 64, "the source's digest"));
  return CheckSize(provenance.import_options().ByteSizeLong(), 16384, "the list of import options");
}

absl::StatusOr<bool> SameContent(Transaction& transaction, const VersionRow& newest, const Draft& draft) {
  if (newest.digest != draft.row.digest || newest.skeleton != draft.row.skeleton) return false;
  // Two assets can have one digest, and then only the pins tell which is meant.
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest stored, GetManifest(transaction, newest.pin()));
  return PinsIn(stored) == PinsIn(draft.manifest);
}

absl::StatusOr<v1::Receipt> ReceiptFor(const Visit& visit, const VersionRow& row, v1::Outcome outcome) {
  v1::Receipt receipt;
  receipt.set_outcome(outcome);
  *receipt.mutable_info() = InfoOf(visit, row);
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow skeleton, GetUsed(visit, row.skeleton ? row.skeleton : row.pin()));
  receipt.set_skeleton_name(skeleton.asset.name);
  return receipt;
}

absl::StatusOr<VersionRow> VersionWriter::Add(Draft draft) const {
  if (draft.row.asset.trashed) {
    return absl::FailedPreconditionError(absl::StrCat(draft.row.asset.name, " is in the trash. Restore it first."));
  }
  KEYREEL_RETURN_IF_ERROR(RequireWritable(visit_, draft.row.asset));
  draft.manifest.set_format_version(kManifestVersion);
  draft.row.create_time = visit_.now;
  draft.row.provenance = provenance_;
  draft.row.provenance.set_author(author());
  draft.row.provenance.set_source_kept(!draft.manifest.sources().empty());
  if (spool_ != nullptr) {
    KEYREEL_RETURN_IF_ERROR(spool_->Store(visit_.transaction, draft.row.asset.project, draft.manifest));
  }
  KEYREEL_RETURN_IF_ERROR(AddVersion(visit_.transaction, draft.row, draft.manifest));
  KEYREEL_RETURN_IF_ERROR(SetUses(visit_.transaction, draft.row.asset.id, PinsOf(draft.row, draft.manifest)));
  KEYREEL_RETURN_IF_ERROR(
      Record(visit_, v1::ACTION_VERSION_ADDED, draft.row.asset, draft.row.version, provenance_.message()));
  return std::move(draft.row);
}

absl::Status VersionWriter::AddSources(VersionRow& row, const v1::Manifest& upload) const {
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(visit_.transaction, row.pin()));
  KEYREEL_RETURN_IF_ERROR(RequireWritable(visit_, row.asset));
  visit_.traces.assets.push_back(row.asset.id);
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

absl::Status CopyBlobs(const Visit& visit, const v1::Manifest& manifest, int64_t from, int64_t to) {
  if (from == to) return absl::OkStatus();
  return CopyBlobs(visit.store, visit.transaction, DigestsOf(BlobRefs(manifest)), from, to);
}

}  // namespace keyreel
