// The checks that manifest.h declares.
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "core/model/clip_rules.h"
#include "core/model/composition_rules.h"
#include "core/model/dependency_rules.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/mesh_rules.h"
#include "core/model/message_rules.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/v1/transfer_service.pb.h"

namespace keyreel {
namespace {

absl::Status ValidateMeshManifest(const v1::MeshManifest& mesh, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(ValidateMeshOutline(mesh.outline()));
  if (mesh.geometries_size() != mesh.outline().parts_size() || mesh.images_size() != mesh.outline().images_size()) {
    return Invalid("the mesh needs one blob for each part and each image.");
  }
  return ValidateMeshJoints(mesh.outline(), joints);
}

template <typename Part>
absl::Status ValidatePinnedJoints(const Part& part, const Skeleton& skeleton) {
  if (part.joint_count() == 0 || part.joint_count() > skeleton.joints.size() ||
      part.joints_digest() != JointsDigest(skeleton, part.joint_count())) {
    return Invalid("the digest of its joints does not match its skeleton.");
  }
  return absl::OkStatus();
}

absl::Status ValidateTrackRefs(const v1::ClipManifest& clip, const JointIndex& joints) {
  absl::flat_hash_set<absl::string_view> layers = {""};
  for (const v1::KeyLayer& layer : clip.outline().layers()) layers.insert(layer.name());
  std::pair<absl::string_view, TrackTarget> previous;
  for (const v1::TrackRef& track : clip.tracks()) {
    std::pair<absl::string_view, TrackTarget> place{track.layer(), {track.joint(), track.channel()}};
    KEYREEL_RETURN_IF_ERROR(ValidateTarget(place.second, joints));
    if (!layers.contains(track.layer())) {
      return Invalid(Describe(place.second), " is in the key layer ", Quoted(track.layer()), ", which is not listed.");
    }
    if (std::tie(previous.first, previous.second) >= std::tie(place.first, place.second)) {
      return Invalid(Describe(place.second), " is listed twice, or out of order.");
    }
    previous = std::move(place);
  }
  return absl::OkStatus();
}

absl::Status ValidateClipManifest(const v1::ClipManifest& clip, const JointIndex& joints) {
  if (clip.has_compressed() && clip.tracks_size() + clip.curves_size() + clip.outline().layers_size() > 0) {
    return CookedWithKeys();
  }
  if (!clip.outline().tracks().empty() || !clip.outline().curves().empty()) {
    return Invalid("the clip's tracks and curves belong in blobs.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateClipOutline(FromOutline(clip.outline()), joints));
  KEYREEL_RETURN_IF_ERROR(ValidateTrackRefs(clip, joints));
  KEYREEL_RETURN_IF_ERROR(CheckCount(clip.curves_size(), kMaxCurves, "curves"));
  absl::string_view previous_name;
  for (const v1::CurveRef& curve : clip.curves()) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", curve.name()));
    if (curve.name() <= previous_name)
      return Invalid("curve ", Quoted(curve.name()), " is listed twice, or out of order.");
    previous_name = curve.name();
  }
  return absl::OkStatus();
}

// For a Manifest or a DependencyManifest.
template <typename Holder>
absl::Status ValidateMotion(const Holder& holder, const Skeleton& skeleton, const JointIndex& joints) {
  if (holder.has_clip() && holder.has_composition())
    return Invalid("it has both a clip and a composition. Give one or the other.");
  if (holder.has_clip()) {
    KEYREEL_RETURN_IF_ERROR(ValidatePinnedJoints(holder.clip(), skeleton));
    return ValidateClipManifest(holder.clip(), joints);
  }
  if (!holder.has_composition()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(ValidatePinnedJoints(holder.composition(), skeleton));
  return ValidateComposition(holder.composition().composition(), joints);
}

absl::Status ValidateDependency(const v1::DependencyManifest& part, const Skeleton& skeleton,
                                const JointIndex& joints) {
  if (part.has_skeleton()) {
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton own, FromMessage(part.skeleton()));
    KEYREEL_RETURN_IF_ERROR(ValidateMotion(part, own, IndexJoints(own)));
  } else {
    KEYREEL_RETURN_IF_ERROR(ValidateMotion(part, skeleton, joints));
  }
  if ((part.has_clip() || part.has_composition()) &&
      Hex(part.has_clip() ? ClipDigest(part.clip()) : CompositionDigest(part.composition())) ==
          part.reference().digest()) {
    return absl::OkStatus();
  }
  return Invalid("its content does not match its digest.");
}

absl::Status ValidateDependencies(const v1::Manifest& manifest, const Skeleton& skeleton, const JointIndex& joints) {
  if (manifest.dependencies().empty()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(CheckCount(manifest.dependencies_size(), kMaxDependencies, "dependencies"));
  absl::string_view previous;
  for (const v1::DependencyManifest& part : manifest.dependencies()) {
    KEYREEL_RETURN_IF_ERROR(
        About("dependency " + Quoted(part.reference().id()), ValidateDependency(part, skeleton, joints)));
    if (part.reference().digest() <= previous) return Invalid("a dependency is listed twice, or out of order.");
    previous = part.reference().digest();
  }
  KEYREEL_ASSIGN_OR_RETURN(const Bundle outline, OutlineOf(manifest));
  return ValidateUses(outline);
}

// Whoever fetches it writes it under this name, which must therefore stay inside their folder on any system.
absl::Status ValidateSourceName(const std::string& name) {
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("source file", name));
  for (const absl::string_view part : absl::StrSplit(name, '/')) {
    if (part.empty() || part.front() == '.' || part.find_first_of("\\:") != absl::string_view::npos ||
        Printable(part) != part) {
      return Invalid("the source file ", Quoted(name),
                     " is hidden, has a colon or backslash, or is not inside its folder. Rename it.");
    }
  }
  return absl::OkStatus();
}

using ShapeFinder = absl::FunctionRef<Shape(const v1::BlobRef&)>;

absl::Status ValidateMeshShapes(const v1::MeshManifest& mesh, ShapeFinder shape_of) {
  uint64_t bytes = 0;
  for (int part = 0; part < mesh.geometries_size(); ++part) {
    const Shape shape = shape_of(mesh.geometries(part));
    KEYREEL_RETURN_IF_ERROR(ValidatePartShape(mesh.outline(), part, shape));
    bytes += shape.decoded_bytes;
  }
  for (const v1::BlobRef& image : mesh.images()) {
    const Shape shape = shape_of(image);
    if (shape.kind != Shape::Kind::kImage || shape.decoded_bytes == 0)
      return Invalid("an image's blob is not an image.");
    bytes += shape.decoded_bytes;
  }
  return CheckSize(bytes, kMaxMeshBytes, "the mesh");
}

absl::Status ValidateClipShapes(const v1::ClipManifest& clip, ShapeFinder shape_of) {
  uint64_t bytes = 0;
  const auto is_track = [&](const v1::BlobRef& blob, int width) {
    const Shape shape = shape_of(blob);
    bytes += shape.decoded_bytes;
    return shape.kind == Shape::Kind::kTrack && shape.width == static_cast<uint32_t>(width);
  };
  for (const v1::TrackRef& track : clip.tracks()) {
    if (!is_track(track.blob(), WidthOf(track.channel()))) {
      return Invalid(Describe({track.joint(), track.channel()}), " refers to a blob of another kind.");
    }
  }
  for (const v1::CurveRef& curve : clip.curves()) {
    if (!is_track(curve.blob(), kCurveWidth)) {
      return Invalid("curve ", Quoted(curve.name()), " refers to a blob of another kind.");
    }
  }
  if (clip.has_compressed() && shape_of(clip.compressed()).kind != Shape::Kind::kImage) {
    return Invalid("the compressed clip refers to a blob of another kind.");
  }
  return CheckSize(bytes, kMaxClipBytes, "the clip");
}

absl::Status ValidateSourceShapes(const v1::Manifest& manifest, ShapeFinder shape_of) {
  uint64_t bytes = 0;
  for (const v1::SourceFile& file : manifest.sources()) {
    for (const v1::BlobRef& piece : file.pieces()) {
      const Shape shape = shape_of(piece);
      if (shape.kind != Shape::Kind::kImage) return Invalid(Quoted(file.name()), " refers to a blob of another kind.");
      bytes += shape.decoded_bytes;
    }
  }
  return CheckSize(bytes, kMaxSourceBytes, "the source");
}

}  // namespace

absl::Status ValidateOutline(const v1::Manifest& manifest) {
  if (manifest.format_version() > kManifestVersion) {
    return absl::UnimplementedError(absl::StrCat("its manifest has format version ", manifest.format_version(),
                                                 ", and this release reads up to ", kManifestVersion,
                                                 ". Upgrade Keyreel."));
  }
  if (manifest.format_version() == 0) return Invalid("its manifest has no format version.");
  KEYREEL_RETURN_IF_ERROR(CheckSize(manifest.ByteSizeLong(), kMaxManifestBytes, "the text, events and keyframe list"));
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(manifest));
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, FromMessage(manifest.skeleton().skeleton()));
  const JointIndex joints = IndexJoints(skeleton);
  for (const v1::BlobRef* blob : BlobRefs(manifest)) {
    if (blob->digest().size() != kDigestBytes) return Invalid("a blob's digest is not ", kDigestBytes, " bytes long.");
  }
  for (const v1::SourceFile& file : manifest.sources()) KEYREEL_RETURN_IF_ERROR(ValidateSourceName(file.name()));
  if (manifest.has_mesh()) KEYREEL_RETURN_IF_ERROR(ValidateMeshManifest(manifest.mesh(), joints));
  const std::string& pinned_mesh = manifest.clip().mesh_digest();
  if (!pinned_mesh.empty() && (!manifest.has_mesh() || pinned_mesh != MeshDigest(manifest.mesh()))) {
    return Invalid("the digest of the clip's mesh does not match the mesh.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateMotion(manifest, skeleton, joints));
  return ValidateDependencies(manifest, skeleton, joints);
}

absl::Status ValidateUpload(const v1::Manifest& manifest) {
  KEYREEL_RETURN_IF_ERROR(
      CheckSize(manifest.ByteSizeLong(), kMaxUploadManifestBytes, "the text, events and keyframe list"));
  return ValidateOutline(manifest);
}

absl::Status VerifyManifest(const v1::Manifest& manifest, const v1::VersionInfo& info) {
  absl::Status status = ValidateOutline(manifest);
  if (status.ok() && Hex(AssetDigest(manifest, info.type())) != info.digest()) {
    status = Invalid("its content does not match its digest.");
  }
  if (!absl::IsInvalidArgument(status)) return About(info.id(), status);
  return absl::DataLossError(absl::StrCat(info.id(), " is damaged: ", status.message()));
}

absl::Status VerifyManifest(const v1::ResolveResponse& resolved) {
  if (resolved.cooked_digest().empty()) return VerifyManifest(resolved.manifest(), resolved.info());
  v1::VersionInfo cooked;
  cooked.set_id(resolved.info().id());
  cooked.set_type(TypeOf(resolved.manifest()));
  cooked.set_digest(resolved.cooked_digest());
  return VerifyManifest(resolved.manifest(), cooked);
}

absl::Status ValidateShapes(const v1::Manifest& manifest, ShapeFinder shape_of) {
  KEYREEL_RETURN_IF_ERROR(ValidateMeshShapes(manifest.mesh(), shape_of));
  KEYREEL_RETURN_IF_ERROR(ValidateSourceShapes(manifest, shape_of));
  for (const v1::DependencyManifest& part : manifest.dependencies()) {
    KEYREEL_RETURN_IF_ERROR(ValidateClipShapes(part.clip(), shape_of));
  }
  return ValidateClipShapes(manifest.clip(), shape_of);
}

}  // namespace keyreel
