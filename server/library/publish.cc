#include "server/library/publish.h"

#include <algorithm>

#include "core/edit/build.h"
#include "core/edit/close_mesh.h"
#include "core/model/dependency_rules.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/mesh_rules.h"
#include "core/model/messages.h"
#include "core/model/recipe_rules.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "keyreel/model/references.h"
#include "server/library/access.h"
#include "server/library/dependencies.h"
#include "server/library/inheritance.h"
#include "server/library/links.h"
#include "server/library/placement.h"
#include "server/library/project_settings.h"
#include "server/library/reconcile.h"
#include "server/library/version_writer.h"
#include "server/store/projects.h"
#include "server/store/trash.h"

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
        writer_(visit, provenance_, request.dry_run() ? nullptr : &spool) {}

  absl::StatusOr<v1::Receipt> Run(const std::optional<VersionRow>& ancestor) {
    KEYREEL_ASSIGN_OR_RETURN(uploaded_, FromMessage(manifest_.skeleton().skeleton()));
    KEYREEL_RETURN_IF_ERROR(FindAsset());
    KEYREEL_RETURN_IF_ERROR(MendBlobs());
    KEYREEL_ASSIGN_OR_RETURN(lineage_, FindLineage(visit_, request_, asset_, previous_, ancestor));
    provenance_ = ProvenanceFor(request_, lineage_, ancestor.has_value());
    KeepImportVersion();
    KEYREEL_RETURN_IF_ERROR(ChooseRecipe());
    KEYREEL_RETURN_IF_ERROR(PinReferences(visit_, asset_.project, manifest_));
    if (asset_.type == v1::ASSET_TYPE_SKELETON) {
      KEYREEL_RETURN_IF_ERROR(PublishSkeleton());
    } else {
      KEYREEL_RETURN_IF_ERROR(ChooseRig());
      KEYREEL_RETURN_IF_ERROR(manifest_.has_clip()          ? PublishClip()
                              : manifest_.has_composition() ? PublishComposition()
                                                            : PublishMesh());
      KEYREEL_RETURN_IF_ERROR(FinishRig());
    }
    KEYREEL_RETURN_IF_ERROR(WarnOfTrash());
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
      KEYREEL_RETURN_IF_ERROR(RequireNameWritable(visit_, name));
      KEYREEL_ASSIGN_OR_RETURN(previous_, FindHead(transaction(), name));
      if (!previous_) {
        KEYREEL_ASSIGN_OR_RETURN(asset_, AddAsset(transaction(), name, type));
        return absl::OkStatus();
      }
    } else {
      KEYREEL_ASSIGN_OR_RETURN(previous_, LookUpVersion(visit_, id));
    }
    asset_ = previous_->asset;
    KEYREEL_RETURN_IF_ERROR(RequireWritable(visit_, asset_));
    // A skeleton is fetched with its default mesh, so it comes back with one.
    if (asset_.type == type || (asset_.type == v1::ASSET_TYPE_SKELETON && type == v1::ASSET_TYPE_MESH)) {
      return absl::OkStatus();
    }
    return absl::AlreadyExistsError(absl::StrCat(asset_.name, " is ", TypeWords(asset_.type), ", and this is ",
                                                 TypeWords(type), ". Upload it under another name."));
  }

  // An edit that changes the recorded options, as a skeleton's migration does, says that it is still an edit.
  void KeepImportVersion() {
    const uint32_t wanted = request_.provenance().import_version();
    if (wanted != 0 && lineage_.base && !request_.reimport() && wanted == previous_->provenance.import_version())
      provenance_.set_import_version(wanted);
  }

  // A cut stays one whatever is uploaded over it, so that an update sees those keys as edits and does not drop them.
  absl::Status ChooseRecipe() {
    if (!provenance_.has_recipe()) {
      if (inherits() && previous_->provenance.has_recipe())
        *provenance_.mutable_recipe() = previous_->provenance.recipe();
      return absl::OkStatus();
    }
    if (!manifest_.has_clip()) return Invalid("only a clip can have a recipe. Leave it out.");
    return ValidateRecipe(provenance_.recipe());
  }

  // A skeleton that came from a file has no ID until it is stored.
  void NameRetargetSkeleton() {
    const int steps = provenance_.recipe().steps_size();
    if (steps == 0) return;
    v1::RecipeStep& last = *provenance_.mutable_recipe()->mutable_steps(steps - 1);
    if (last.has_retarget() && last.retarget().to().empty())
      last.mutable_retarget()->set_to(VersionId(rig_.row.asset.id, rig_.row.version));
  }

  // A step that changes nothing now may matter to the next solve.
  bool ChangesRecipe() const {
    return provenance_.has_recipe() &&
           provenance_.recipe().SerializeAsString() != previous_->provenance.recipe().SerializeAsString();
  }

  absl::Status MendBlobs() {
    KEYREEL_ASSIGN_OR_RETURN(const int mended, spool_.Mend(transaction(), asset_.project));
    if (mended == 0 || request_.dry_run()) return absl::OkStatus();
    visit_.traces.any_asset = true;
    receipt_.add_warnings(absl::StrCat("it mended ", Counted(mended, "damaged blob"),
                                       " in the store. Have keyreel-server check run for others."));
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

  // A kept file stays with the versions that still come from it.
  absl::Status ChooseSources(v1::Manifest& version) const {
    *version.mutable_sources() = manifest_.sources();
    const std::string& digest = provenance_.source_digest();
    if (!version.sources().empty() || !previous_ || digest.empty() || previous_->provenance.source_digest() != digest) {
      return absl::OkStatus();
    }
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), previous_->pin()));
    *version.mutable_sources() = before.sources();
    return absl::OkStatus();
  }

  // A fork or a file that lost its conflicts would bring them again, unless a version says that it was merged.
  bool RecordsChoice() const {
    if (request_.theirs().empty()) return false;
    if (lineage_.imported) return lineage_.imported->provenance.source_digest() != provenance_.source_digest();
    const Pin origin = PinOf(provenance_.origin());
    return lineage_.merges && origin && origin.asset != asset_.id;
  }

  // Makes the draft the asset's newest version, unless that would change nothing.
  absl::StatusOr<VersionRow> Conclude(Draft draft) {
    VersionRow row;
    KEYREEL_ASSIGN_OR_RETURN(const bool same, previous_ ? SameContent(transaction(), *previous_, draft) : false);
    if (same && !RecordsChoice() && !ChangesRecipe()) {
      row = *previous_;
      receipt_.set_outcome(v1::OUTCOME_UNCHANGED);
      KEYREEL_RETURN_IF_ERROR(KeepSourcesOfUnchanged(row));
    } else {
      if (same) {
        receipt_.add_notes(absl::StrCat("its content is as before. The new version records ",
                                        RecordsChoice() ? "the choice, so that it stays settled." : "how it is cut."));
      }
      KEYREEL_RETURN_IF_ERROR(CheckReplacement(visit_, request_, lineage_, writer_.author(), receipt_));
      KEYREEL_RETURN_IF_ERROR(ChooseSources(draft.manifest));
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

  // The same file at another size puts a wrong unit right, and the old skeleton still has the wrong one.
  bool CorrectsSize() const {
    if (!previous_ || provenance_.source_digest().empty()) return false;
    const v1::ImportOptions& now = provenance_.import_options();
    const v1::ImportOptions& before = previous_->provenance.import_options();
    return provenance_.source_digest() == previous_->provenance.source_digest() &&
           (now.unit() != before.unit() || now.import_uniform_scale() != before.import_uniform_scale() ||
            now.convert_scene_unit() != before.convert_scene_unit());
  }

  absl::Status ChooseRig() {
    if (inherits() && manifest_.has_clip()) {
      KEYREEL_RETURN_IF_ERROR(ForgetLaterJoints(visit_, previous_->skeleton, uploaded_, manifest_));
    }
    std::optional<Rig> found;
    if (request_.skeleton().empty()) {
      const bool needs_rest =
          manifest_.has_clip() ? manifest_.clip().outline().tracks_start_at_first_key() : !manifest_.has_composition();
      Pin likely = inherits() ? previous_->skeleton : Pin{};
      if (manifest_.has_composition()) {
        KEYREEL_ASSIGN_OR_RETURN(const Pin used, LargestSkeletonUsed(visit_, manifest_));
        if (used) likely = used;
      }
      KEYREEL_ASSIGN_OR_RETURN(found, FindRig(visit_, asset_.project, uploaded_, likely, needs_rest || CorrectsSize()));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(found, RequireRig(visit_, request_.skeleton(), uploaded_));
    }
    if (found) {
      rig_ = *std::move(found);
      if (inherits() && request_.skeleton().empty() && rig_.row.asset.id == previous_->skeleton.asset &&
          rig_.row.version < previous_->skeleton.version) {
        receipt_.add_warnings(absl::StrCat("it has the joints of version ", rig_.row.version, " of ",
                                           rig_.row.asset.name,
                                           ", and so goes back to that. Reimport it to keep it on the newer ones."));
      }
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
    if (const std::string settings = uploaded_.settings.SerializeAsString();
        !settings.empty() && settings != newest.settings.SerializeAsString()) {
      receipt_.add_warnings(absl::StrCat("its skeleton's settings were not stored, as they belong to ", head.asset.name,
                                         ". Set them there."));
    }
    const bool offers_default =
        mesh != nullptr && manifest_.has_mesh() && head.asset.project == asset_.project && !head.asset.trashed &&
        receipt_.outcome() != v1::OUTCOME_UNCHANGED &&
        (!head.mesh || (head.mesh.asset == mesh->asset.id && head.mesh.version < mesh->version));
    if (!offers_default || !CheckFit(uploaded_, newest).ok() || !SameRest(uploaded_, newest)) return absl::OkStatus();
    if (LockedOutOf(head.asset, "its mesh did not become the skeleton's default")) return absl::OkStatus();
    return writer_.Add(DraftSkeleton(head.asset, newest, mesh)).status();
  }

  // Whether another user's lock keeps this upload from changing a skeleton or mesh. If so, warns of `result`.
  bool LockedOutOf(const AssetRow& helper, absl::string_view result) {
    const absl::Status status = RequireWritable(visit_, helper);
    if (absl::IsAborted(status)) receipt_.add_warnings(absl::StrCat(result, ", as ", status.message()));
    return absl::IsAborted(status);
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
    if (old && old->asset.project == asset_.project && !old->asset.trashed) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), old->pin()));
      if (SamePartNames(before.mesh().outline(), manifest_.mesh().outline()) &&
          !LockedOutOf(old->asset, "its mesh was stored as a new asset")) {
        asset = old->asset;
      }
    }
    if (asset.id == 0) {
      KEYREEL_ASSIGN_OR_RETURN(asset, AddHelperAsset(v1::ASSET_TYPE_MESH));
    }
    KEYREEL_ASSIGN_OR_RETURN(mesh_, writer_.Add(DraftMesh(asset, manifest_.mesh(), skeleton)));
    if (manifest_.has_clip() && mesh_->version > 1) {
      receipt_.add_notes(absl::StrCat("its mesh differs, and becomes version ", mesh_->version, " of ", asset.name,
                                      ". --no-mesh keeps the one that is there."));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Fits(const VersionRow& mesh, const v1::Manifest& content, const Skeleton& skeleton) const {
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton made_for, GetSkeleton(transaction(), mesh.skeleton));
    return ValidateMeshJoints(content.mesh().outline(), IndexJoints(skeleton)).ok() && SameBuild(uploaded_, made_for);
  }

  // Sets mesh_ to the previous version's, if that still fits.
  absl::Status InheritMesh(const Skeleton& skeleton) {
    if (!inherits() || !previous_->mesh) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow old, GetVersion(transaction(), previous_->mesh));
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest part, GetManifest(transaction(), old.pin()));
    KEYREEL_ASSIGN_OR_RETURN(const bool fits, Fits(old, part, skeleton));
    if (fits) {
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

  // FBX rounds a mesh and loses some of it, so the one that was fetched must not be replaced by what comes back.
  absl::StatusOr<bool> CameWithItsMeshThroughFbx() const {
    if (!inherits() || !manifest_.has_mesh() || !ComparesMesh(request_) || receipt_.new_skeleton()) return false;
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow rig, GetVersion(transaction(), {rig_.row.asset.id, 0}));
    const Pin pin = lineage_.start()->mesh ? lineage_.start()->mesh : rig.mesh;
    if (!pin) return false;
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow fetched, GetVersion(transaction(), pin));
    if (fetched.digest == MeshDigest(manifest_.mesh())) return false;
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest stored, GetManifest(transaction(), pin));
    KEYREEL_ASSIGN_OR_RETURN(const bool fits, Fits(fetched, stored, rig_.skeleton));
    if (!fits) return false;
    const auto from = [this](int64_t project) {
      return [this, project](const v1::BlobRef& blob) { return spool_.Load(transaction(), project, blob.digest()); };
    };
    const absl::StatusOr<bool> same =
        SameInFbx(stored.mesh(), manifest_.mesh(), rig_.skeleton, from(fetched.asset.project), from(asset_.project));
    // Uploading over a damaged mesh is how it is replaced.
    return absl::IsDataLoss(same.status()) ? false : same;
  }

  absl::Status PublishClip() {
    NameRetargetSkeleton();
    KEYREEL_RETURN_IF_ERROR(BindManifest(visit_, asset_.project, uploaded_, rig_.skeleton, spool_, manifest_));
    v1::ClipManifest& clip = *manifest_.mutable_clip();
    if (inherits()) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), lineage_.start()->pin()));
      Inherit(before.clip(), lineage_.start()->provenance.import_options(), rig_.skeleton, request_, clip, receipt_);
      // The other side of a merge may have changed or removed any of it.
      if (lineage_.merges) receipt_.clear_inherited();
      // In a merge, the mesh that the work started with is no change.
      if (lineage_.merges && manifest_.has_mesh() && MeshDigest(manifest_.mesh()) == before.clip().mesh_digest()) {
        RemoveMesh(manifest_);
      }
    }
    KEYREEL_ASSIGN_OR_RETURN(const bool returned, CameWithItsMeshThroughFbx());
    if (returned) {
      RemoveMesh(manifest_);
      receipt_.add_notes("the file's mesh is the stored one, but for rounding and what FBX loses. --exact stores it.");
    }
    KEYREEL_ASSIGN_OR_RETURN(std::optional<v1::ClipManifest> imported,
                             Reconcile(visit_, request_, lineage_, rig_.skeleton, spool_, clip, receipt_));
    if (!manifest_.has_mesh()) {
      KEYREEL_RETURN_IF_ERROR(InheritMesh(rig_.skeleton));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(const bool borrowed, CameWithBorrowedMesh());
      if (!borrowed) KEYREEL_RETURN_IF_ERROR(PlaceMesh(rig_.row.pin()));
    }
    clip.clear_mesh_digest();
    KEYREEL_RETURN_IF_ERROR(CheckWhole().status());
    KEYREEL_RETURN_IF_ERROR(
        WarnOfUnknownNames(visit_, asset_.project, clip.outline().settings(), rig_.row.pin(), receipt_));
    if (mesh_) clip.set_mesh_digest(mesh_->digest);
    Draft draft = DraftClip(asset_, clip, rig_.row.pin(), mesh_ ? mesh_->pin() : Pin{});
    if (imported) KEYREEL_RETURN_IF_ERROR(AddImported(*std::move(imported), draft));
    KEYREEL_RETURN_IF_ERROR(Conclude(std::move(draft)).status());
    if (request_.reimport() && previous_ && provenance_.source_digest() != previous_->provenance.source_digest()) {
      WarnOfReimport(visit_, lineage_, provenance_, writer_.author(), receipt_);
    }
    return absl::OkStatus();
  }

  // Stores a reimported file's own keys as the version before `merged`, for the next reimport to merge from.
  absl::Status AddImported(v1::ClipManifest imported, Draft& merged) {
    KEYREEL_ASSIGN_OR_RETURN(const bool same, SameContent(transaction(), *previous_, merged));
    if (same && !RecordsChoice()) return absl::OkStatus();
    imported.set_mesh_digest(merged.manifest.clip().mesh_digest());
    provenance_.set_message("The reimported file, before edits were merged into it");
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow row,
                             writer_.Add(DraftClip(asset_, imported, merged.row.skeleton, merged.row.mesh)));
    provenance_.set_message(request_.provenance().message());
    provenance_.set_import_version(row.version);
    merged.row.asset = row.asset;
    return absl::OkStatus();
  }

  // Validates it as it will be fetched: on its rig, with what it inherited and all that it uses. Gives its length.
  absl::StatusOr<double> CheckWhole() {
    *manifest_.mutable_skeleton()->mutable_skeleton() = ToMessage(rig_.skeleton);
    KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest_));
    if (ReferencesIn(manifest_).empty()) return DurationOf(manifest_);
    v1::Manifest whole = manifest_;
    KEYREEL_RETURN_IF_ERROR(AddDependencies(visit_, whole).status());
    KEYREEL_ASSIGN_OR_RETURN(const Bundle outline, OutlineOf(whole));
    KEYREEL_RETURN_IF_ERROR(CheckStorable(outline, VersionId(asset_.id, 0)));
    KEYREEL_RETURN_IF_ERROR(ValidateUses(outline));
    return LengthOf(outline);
  }

  absl::Status CheckSameParent() const {
    if (!previous_ || asset_.type != v1::ASSET_TYPE_CHILD_MONTAGE) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest before, GetManifest(transaction(), previous_->pin()));
    const auto parent = [](const v1::Manifest& it) {
      return it.composition().composition().child_montage().parent_asset();
    };
    if (SameAsset(parent(before), parent(manifest_))) return absl::OkStatus();
    return Invalid("parent_asset is read-only: it was set when ", asset_.name,
                   " was created. Create another child montage.");
  }

  absl::Status PublishComposition() {
    KEYREEL_RETURN_IF_ERROR(CheckSameParent());
    PinJoints(rig_.skeleton, *manifest_.mutable_composition());
    // It has no mesh of its own, and is fetched with its skeleton's.
    if (manifest_.has_mesh() && receipt_.new_skeleton()) KEYREEL_RETURN_IF_ERROR(PlaceMesh(rig_.row.pin()));
    KEYREEL_ASSIGN_OR_RETURN(const double duration, CheckWhole());
    return Conclude(DraftComposition(asset_, manifest_.composition(), rig_.row.pin(), duration)).status();
  }

  absl::Status PublishMesh() {
    KEYREEL_ASSIGN_OR_RETURN(mesh_, Conclude(DraftMesh(asset_, manifest_.mesh(), rig_.row.pin())));
    return absl::OkStatus();
  }

  absl::Status PublishSkeleton() {
    if (!request_.skeleton().empty()) return Invalid(asset_.name, " is a skeleton, so it cannot be put on another.");
    if (inherits()) {
      KEYREEL_ASSIGN_OR_RETURN(const Skeleton before, GetSkeleton(transaction(), previous_->pin()));
      Inherit(before, uploaded_, receipt_);
    }
    KEYREEL_RETURN_IF_ERROR(manifest_.has_mesh() ? PlaceMesh({asset_.id, asset_.head + 1}) : InheritMesh(uploaded_));
    receipt_.set_skeleton_name(asset_.name);
    receipt_.set_new_skeleton(!previous_);
    return Conclude(DraftSkeleton(asset_, uploaded_, mesh_ ? &*mesh_ : nullptr)).status();
  }

  absl::Status WarnOfTrash() {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListTrashedUses(transaction(), asset_.id));
    for (const std::string& name : names) {
      receipt_.add_warnings(absl::StrCat("it uses ", name, ", which is in the trash. Restore that, or use another."));
    }
    return absl::OkStatus();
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
  v1::Provenance provenance_;
  VersionWriter writer_;

  Skeleton uploaded_;
  AssetRow asset_;
  std::optional<VersionRow> previous_;
  Lineage lineage_;
  Rig rig_;
  std::optional<VersionRow> mesh_;
  v1::Receipt receipt_;
};

}  // namespace

absl::StatusOr<std::optional<int64_t>> ProjectFor(const Visit& visit, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(name));
  if (id.kind == AssetId::Kind::kName) return RequireByName(visit, id.text, v1::ROLE_WRITER);
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, id));
  KEYREEL_RETURN_IF_ERROR(Require(visit, row.asset.project, v1::ROLE_WRITER, row.asset.name));
  return row.asset.project;
}

absl::StatusOr<v1::Receipt> Publish(const Visit& visit, const v1::Publish& request, v1::Manifest manifest, Spool& spool,
                                    const std::optional<VersionRow>& ancestor) {
  return Publisher(visit, request, std::move(manifest), spool).Run(ancestor);
}

}  // namespace keyreel
