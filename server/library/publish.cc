#include "server/library/publish.h"

#include <algorithm>

#include "core/edit/build.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/mesh_rules.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "server/library/inheritance.h"
#include "server/library/placement.h"
#include "server/library/version_writer.h"

namespace keyreel {
namespace {

bool SamePartNames(const v1::Mesh& a, const v1::Mesh& b) {
  return std::equal(a.parts().begin(), a.parts().end(), b.parts().begin(), b.parts().end(),
                    [](const v1::MeshPart& x, const v1::MeshPart& y) { return x.name() == y.name(); });
}

class Publisher {
 public:
  Publisher(const Visit& visit, const v1::Publish& request, v1::Manifest manifest, Spool& spool)
      : visit_(visit),
        request_(request),
        manifest_(std::move(manifest)),
        spool_(spool),
        writer_(visit, request.provenance(), request.dry_run() ? nullptr : &spool) {}

  absl::StatusOr<v1::Receipt> Run() {
    KEYREEL_ASSIGN_OR_RETURN(uploaded_, FromMessage(manifest_.skeleton().skeleton()));
    KEYREEL_RETURN_IF_ERROR(FindAsset());
    KEYREEL_RETURN_IF_ERROR(FindBase());
    if (asset_.type == v1::ASSET_TYPE_SKELETON) {
      KEYREEL_RETURN_IF_ERROR(PublishSkeleton());
    } else {
      KEYREEL_RETURN_IF_ERROR(ChooseRig());
      KEYREEL_RETURN_IF_ERROR(asset_.type == v1::ASSET_TYPE_MESH ? PublishMesh() : PublishClip());
      KEYREEL_RETURN_IF_ERROR(FinishRig());
    }
    if (request_.dry_run() && receipt_.outcome() != v1::OUTCOME_UNCHANGED) HideUnmadeIds();
    return std::move(receipt_);
  }

 private:
  Transaction& transaction() const { return visit_.transaction; }
  bool inherits() const { return previous_ && !request_.replace(); }

  absl::Status FindAsset() {
    KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request_.name()));
    if (id.version != 0 || !id.label.empty()) {
      return Invalid(Quoted(request_.name()), " is a version, and versions never change. Leave out the @ part.");
    }
    const v1::AssetType type = TypeOf(manifest_);
    if (id.kind == AssetId::Kind::kName) {
      KEYREEL_ASSIGN_OR_RETURN(const std::string name, NormalizeName(id.text));
      KEYREEL_ASSIGN_OR_RETURN(previous_, FindHead(transaction(), name));
      if (!previous_) {
        KEYREEL_ASSIGN_OR_RETURN(asset_, AddAsset(transaction(), name, type));
        return absl::OkStatus();
      }
    } else {
      KEYREEL_ASSIGN_OR_RETURN(previous_, LookUpVersion(visit_, id));
    }
    asset_ = previous_->asset;
    // A skeleton is fetched with its default mesh, so it comes back with one.
    if (asset_.type == type || (asset_.type == v1::ASSET_TYPE_SKELETON && type == v1::ASSET_TYPE_MESH)) {
      return absl::OkStatus();
    }
    return absl::AlreadyExistsError(absl::StrCat(asset_.name, " is a ", EnumWord(asset_.type), ", and this is a ",
                                                 EnumWord(type), ". Upload it under another name."));
  }

  absl::Status FindBase() {
    if (request_.base().empty()) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request_.base()));
    if (id.version == 0 && id.label.empty()) {
      return Invalid("the base ", Quoted(request_.base()),
                     " names no version. Give the one that you started from, as in ", asset_.name, "@3.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow base, LookUpVersion(visit_, id));
    if (base.asset.id != asset_.id) {
      return Invalid("the base ", id.ToString(), " is a version of ", base.asset.name, ", not of ", asset_.name, ".");
    }
    base_version_ = base.version;
    return absl::OkStatus();
  }

  absl::Status KeepSourcesOfUnchanged(VersionRow& row) {
    if (manifest_.sources().empty()) return absl::OkStatus();
    if (row.provenance.source_digest() == request_.provenance().source_digest()) {
      return row.provenance.source_kept() ? absl::OkStatus() : writer_.AddSources(row, manifest_);
    }
    receipt_.add_warnings("the source file was not kept, as its content is unchanged and so made no version.");
    return absl::OkStatus();
  }

  // Makes the draft the asset's newest version, unless that would change nothing.
  absl::StatusOr<VersionRow> Conclude(Draft draft) {
    VersionRow row;
    if (previous_ && SameContent(*previous_, draft.row)) {
      row = *previous_;
      receipt_.set_outcome(v1::OUTCOME_UNCHANGED);
      KEYREEL_RETURN_IF_ERROR(KeepSourcesOfUnchanged(row));
    } else if (base_version_ != 0 && base_version_ != previous_->version) {
      const std::string& author = previous_->provenance.author();
      return absl::AbortedError(
          absl::StrCat(asset_.name, " is at version ", previous_->version, " (", author, author.empty() ? "" : ", ",
                       FormatSpan(visit_.now - previous_->create_time), " ago), but your edit started from version ",
                       base_version_, ". Get the newest and redo the edit, or upload without a base to replace it."));
    } else {
      *draft.manifest.mutable_sources() = manifest_.sources();
      KEYREEL_ASSIGN_OR_RETURN(row, writer_.Add(std::move(draft)));
      receipt_.set_outcome(previous_ ? v1::OUTCOME_CHANGED : v1::OUTCOME_NEW);
    }
    *receipt_.mutable_info() = InfoOf(visit_, row);
    return row;
  }

  absl::StatusOr<AssetRow> AddHelperAsset(v1::AssetType type) const {
    return writer_.AddHelperAsset(
        ProjectOf(asset_.name), type,
        ToNameSegment(request_.character().empty() ? LastSegmentOf(asset_.name) : request_.character()));
  }

  absl::Status ChooseRig() {
    if (inherits() && manifest_.has_clip()) {
      KEYREEL_RETURN_IF_ERROR(ForgetLaterJoints(visit_, previous_->skeleton, uploaded_, manifest_));
    }
    std::optional<Rig> found;
    if (request_.skeleton().empty()) {
      const bool needs_rest = !manifest_.has_clip() || manifest_.clip().outline().tracks_start_at_first_key();
      KEYREEL_ASSIGN_OR_RETURN(
          found, FindRig(visit_, asset_.project, uploaded_, inherits() ? previous_->skeleton : Pin{}, needs_rest));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(found, RequireRig(visit_, request_.skeleton(), uploaded_));
    }
    if (found) {
      rig_ = *std::move(found);
    } else {
      // Its version is written last, once its default mesh is known.
      rig_ = {.row = {.version = 1}, .skeleton = uploaded_};
      KEYREEL_ASSIGN_OR_RETURN(rig_.row.asset, AddHelperAsset(v1::ASSET_TYPE_SKELETON));
      receipt_.set_new_skeleton(true);
      if (inherits())
        receipt_.add_warnings("its joints or their size do not fit its old skeleton, so it is on a new one.");
    }
    receipt_.set_skeleton_name(rig_.row.asset.name);
    return absl::OkStatus();
  }

  // Writes a new skeleton, or gives an old one this upload's mesh as its default if it has none or an older version.
  absl::Status FinishRig() {
    const VersionRow* mesh = mesh_ ? &*mesh_ : nullptr;
    if (receipt_.new_skeleton()) return writer_.Add(DraftSkeleton(rig_.row.asset, uploaded_, mesh)).status();
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(transaction(), {rig_.row.asset.id, 0}));
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton newest, GetSkeleton(transaction(), head.pin()));
    for (const Socket& socket : uploaded_.sockets) {
      if (std::find(newest.sockets.begin(), newest.sockets.end(), socket) != newest.sockets.end()) continue;
      receipt_.add_warnings(absl::StrCat("socket ", Quoted(socket.name), " was not stored, as sockets belong to ",
                                         head.asset.name, ". Upload the skeleton to that name to change them."));
      break;
    }
    const bool offers_default =
        mesh != nullptr && manifest_.has_mesh() && head.asset.project == asset_.project &&
        receipt_.outcome() != v1::OUTCOME_UNCHANGED &&
        (!head.mesh || (head.mesh.asset == mesh->asset.id && head.mesh.version < mesh->version));
    if (!offers_default || !CheckFit(uploaded_, newest).ok() || !SameRest(uploaded_, newest)) return absl::OkStatus();
    return writer_.Add(DraftSkeleton(head.asset, newest, mesh)).status();
  }

  // Sets mesh_ to the stored version of the mesh that came with a clip or skeleton.
  absl::Status PlaceMesh(Pin skeleton) {
    const std::string digest = MeshDigest(manifest_.mesh());
    std::optional<VersionRow> old;
    if (previous_ && previous_->mesh) {
      KEYREEL_ASSIGN_OR_RETURN(old, GetVersion(transaction(), previous_->mesh));
    }
    KEYREEL_ASSIGN_OR_RETURN(auto alike, FindAlike(transaction(), asset_.project, digest));
    if (old && old->digest == digest) alike = {*old};
    if (!alike.empty()) {
      mesh_ = std::move(alike.front());
      return absl::OkStatus();
    }
    AssetRow asset;
    if (old && old->asset.project == asset_.project) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), old->pin()));
      if (SamePartNames(before.mesh().outline(), manifest_.mesh().outline())) asset = old->asset;
    }
    if (asset.id == 0) {
      KEYREEL_ASSIGN_OR_RETURN(asset, AddHelperAsset(v1::ASSET_TYPE_MESH));
    }
    KEYREEL_ASSIGN_OR_RETURN(mesh_, writer_.Add(DraftMesh(asset, manifest_.mesh(), skeleton)));
    return absl::OkStatus();
  }

  // Sets mesh_ to the previous version's, if that still fits.
  absl::Status InheritMesh(const Skeleton& skeleton) {
    if (!inherits() || !previous_->mesh) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow old, GetVersion(transaction(), previous_->mesh));
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest part, GetManifest(transaction(), old.pin()));
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton made_for, GetSkeleton(transaction(), old.skeleton));
    if (ValidateMeshJoints(part.mesh().outline(), IndexJoints(skeleton)).ok() && SameBuild(uploaded_, made_for)) {
      mesh_ = old;
      receipt_.add_inherited("mesh");
    } else {
      receipt_.add_warnings(
          absl::StrCat("its mesh ", old.asset.name, " does not fit the new joints or their size, so it was not kept."));
    }
    return absl::OkStatus();
  }

  // A clip without a mesh is fetched with its skeleton's, which does not become its own by coming back.
  absl::StatusOr<bool> CameWithBorrowedMesh() const {
    if (!previous_ || previous_->mesh || receipt_.new_skeleton()) return false;
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(transaction(), {rig_.row.asset.id, 0}));
    if (!head.mesh) return false;
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow fallback, GetVersion(transaction(), head.mesh));
    return fallback.digest == MeshDigest(manifest_.mesh());
  }

  absl::Status PublishClip() {
    KEYREEL_RETURN_IF_ERROR(BindManifest(visit_, asset_.project, uploaded_, rig_.skeleton, spool_, manifest_));
    v1::ClipManifest& clip = *manifest_.mutable_clip();
    if (inherits()) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), previous_->pin()));
      Inherit(before.clip(), previous_->provenance.import_options(), rig_.skeleton, request_, clip, receipt_);
    }
    if (!manifest_.has_mesh()) {
      KEYREEL_RETURN_IF_ERROR(InheritMesh(rig_.skeleton));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(const bool borrowed, CameWithBorrowedMesh());
      if (!borrowed) KEYREEL_RETURN_IF_ERROR(PlaceMesh(rig_.row.pin()));
    }
    // What was inherited may have taken it past a limit.
    clip.clear_mesh_digest();
    *manifest_.mutable_skeleton()->mutable_skeleton() = ToMessage(rig_.skeleton);
    KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest_));
    if (mesh_) clip.set_mesh_digest(mesh_->digest);
    return Conclude(DraftClip(asset_, clip, rig_.row.pin(), mesh_ ? mesh_->pin() : Pin{})).status();
  }

  absl::Status PublishMesh() {
    KEYREEL_ASSIGN_OR_RETURN(mesh_, Conclude(DraftMesh(asset_, manifest_.mesh(), rig_.row.pin())));
    return absl::OkStatus();
  }

  absl::Status PublishSkeleton() {
    if (!request_.skeleton().empty()) return Invalid(asset_.name, " is a skeleton, so it cannot be put on another.");
    if (inherits() && uploaded_.sockets.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(const Skeleton before, GetSkeleton(transaction(), previous_->pin()));
      InheritSockets(before, uploaded_, receipt_);
    }
    KEYREEL_RETURN_IF_ERROR(manifest_.has_mesh() ? PlaceMesh({asset_.id, asset_.head + 1}) : InheritMesh(uploaded_));
    receipt_.set_skeleton_name(asset_.name);
    receipt_.set_new_skeleton(!previous_);
    return Conclude(DraftSkeleton(asset_, uploaded_, mesh_ ? &*mesh_ : nullptr)).status();
  }

  void HideUnmadeIds() {
    v1::VersionInfo& info = *receipt_.mutable_info();
    info.clear_id();
    info.clear_mesh();
    if (receipt_.new_skeleton()) info.clear_skeleton();
  }

  const Visit& visit_;
  const v1::Publish& request_;
  v1::Manifest manifest_;
  Spool& spool_;
  VersionWriter writer_;

  Skeleton uploaded_;
  AssetRow asset_;
  std::optional<VersionRow> previous_;
  uint32_t base_version_ = 0;
  Rig rig_;
  std::optional<VersionRow> mesh_;
  v1::Receipt receipt_;
};

}  // namespace

absl::StatusOr<std::optional<int64_t>> ProjectFor(const Visit& visit, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(name));
  if (id.kind == AssetId::Kind::kName) return FindProject(visit.transaction, ProjectOf(id.text));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, id));
  return row.asset.project;
}

absl::StatusOr<v1::Receipt> Publish(const Visit& visit, const v1::Publish& request, v1::Manifest manifest,
                                    Spool& spool) {
  return Publisher(visit, request, std::move(manifest), spool).Run();
}

}  // namespace keyreel
