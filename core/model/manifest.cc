#include "core/model/manifest.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "core/model/clip_rules.h"
#include "core/model/digests.h"
#include "core/model/mesh_rules.h"
#include "core/model/message_rules.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

using Payloads = absl::flat_hash_map<std::string, Payload>;

void Refer(v1::BlobRef& blob, const std::string& digest, const Payload& payload, Payloads& payloads) {
  blob.set_digest(digest);
  payloads.emplace(digest, payload);
}

v1::MeshManifest SplitMesh(const MeshPtr& mesh, Payloads& payloads) {
  v1::MeshManifest manifest;
  *manifest.mutable_outline() = ToOutline(mesh->data());
  auto digest = mesh->blob_digests().begin();
  for (const v1::MeshPart& part : mesh->data().parts()) {
    Refer(*manifest.add_geometries(), *digest++, GeometryPtr(mesh, &part.geometry()), payloads);
  }
  for (const v1::Image& image : mesh->data().images()) {
    Refer(*manifest.add_images(), *digest++, ImagePtr(mesh, &image.data()), payloads);
  }
  return manifest;
}

v1::ClipManifest SplitClip(const Clip& clip, Payloads& payloads) {
  v1::ClipManifest manifest;
  *manifest.mutable_outline() = ToOutline(clip);
  for (const auto& [target, track] : clip.tracks) {
    v1::TrackRef& added = *manifest.add_tracks();
    added.set_joint(target.joint);
    added.set_channel(target.channel);
    Refer(*added.mutable_blob(), track->digest(), track, payloads);
  }
  for (const auto& [name, curve] : clip.curves) {
    v1::CurveRef& added = *manifest.add_curves();
    added.set_name(name);
    added.set_kind(KindOfCurve(clip, name));
    Refer(*added.mutable_blob(), curve->digest(), curve, payloads);
  }
  return manifest;
}

absl::StatusOr<MeshPtr> AssembleMesh(const v1::MeshManifest& manifest, const Payloads& payloads) {
  v1::Mesh mesh = manifest.outline();
  for (int part = 0; part < mesh.parts_size(); ++part) {
    *mesh.mutable_parts(part)->mutable_geometry() =
        *std::get<GeometryPtr>(payloads.at(manifest.geometries(part).digest()));
  }
  for (int image = 0; image < mesh.images_size(); ++image) {
    mesh.mutable_images(image)->set_data(*std::get<ImagePtr>(payloads.at(manifest.images(image).digest())));
  }
  return Mesh::Create(std::move(mesh));
}

Clip AssembleClip(const v1::ClipManifest& manifest, const Payloads& payloads) {
  Clip clip = FromOutline(manifest.outline());
  for (const v1::TrackRef& track : manifest.tracks()) {
    clip.tracks[{track.joint(), track.channel()}] = std::get<TrackPtr>(payloads.at(track.blob().digest()));
  }
  for (const v1::CurveRef& curve : manifest.curves()) {
    clip.curves[curve.name()] = std::get<TrackPtr>(payloads.at(curve.blob().digest()));
    if (curve.kind() != v1::CURVE_KIND_UNSPECIFIED) clip.curve_kinds[curve.name()] = curve.kind();
  }
  return clip;
}

absl::Status ValidateMeshManifest(const v1::MeshManifest& mesh, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(ValidateMeshOutline(mesh.outline()));
  if (mesh.geometries_size() != mesh.outline().parts_size() || mesh.images_size() != mesh.outline().images_size()) {
    return Invalid("the mesh needs one blob for each part and each image.");
  }
  return ValidateMeshJoints(mesh.outline(), joints);
}

absl::Status ValidateClipManifest(const v1::ClipManifest& clip, const Skeleton& skeleton, const JointIndex& joints) {
  if (clip.joint_count() == 0 || clip.joint_count() > skeleton.joints.size() ||
      clip.joints_digest() != JointsDigest(skeleton, clip.joint_count())) {
    return Invalid("the digest of the clip's joints does not match its skeleton.");
  }
  if (!clip.outline().tracks().empty() || !clip.outline().curves().empty()) {
    return Invalid("the clip's tracks and curves belong in blobs.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateClipOutline(FromOutline(clip.outline()), joints));
  TrackTarget previous;
  for (const v1::TrackRef& track : clip.tracks()) {
    TrackTarget target{track.joint(), track.channel()};
    KEYREEL_RETURN_IF_ERROR(ValidateTarget(target, joints));
    if (!(previous < target)) return Invalid(Describe(target), " is listed twice, or out of order.");
    previous = std::move(target);
  }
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

Parcel Split(const Bundle& bundle) {
  Parcel parcel;
  v1::Manifest& manifest = parcel.manifest;
  manifest.set_format_version(kManifestVersion);
  *manifest.mutable_skeleton()->mutable_skeleton() = ToMessage(bundle.skeleton);
  if (bundle.mesh) *manifest.mutable_mesh() = SplitMesh(bundle.mesh, parcel.payloads);
  if (bundle.clip) {
    *manifest.mutable_clip() = SplitClip(*bundle.clip, parcel.payloads);
    PinJoints(bundle.skeleton, *manifest.mutable_clip());
    if (bundle.mesh) manifest.mutable_clip()->set_mesh_digest(MeshDigest(manifest.mesh()));
  }
  return parcel;
}

absl::StatusOr<Bundle> Assemble(const v1::Manifest& manifest,
                                absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)> load) {
  KEYREEL_RETURN_IF_ERROR(ValidateOutline(manifest));
  Payloads payloads;
  absl::flat_hash_map<absl::string_view, Shape> shapes;
  uint64_t bytes = 0;
  for (const v1::BlobRef* blob : DistinctBlobRefs(manifest)) {
    KEYREEL_ASSIGN_OR_RETURN(Payload payload, load(*blob));
    bytes += (shapes[blob->digest()] = ShapeOf(payload)).decoded_bytes;
    KEYREEL_RETURN_IF_ERROR(CheckSize(bytes, kMaxClipBytes + kMaxMeshBytes, "the content"));
    payloads.emplace(blob->digest(), std::move(payload));
  }
  KEYREEL_RETURN_IF_ERROR(ValidateShapes(manifest, [&](const v1::BlobRef& blob) { return shapes.at(blob.digest()); }));
  Bundle bundle;
  KEYREEL_ASSIGN_OR_RETURN(bundle.skeleton, FromMessage(manifest.skeleton().skeleton()));
  if (manifest.has_mesh()) {
    KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, AssembleMesh(manifest.mesh(), payloads));
  }
  if (manifest.has_clip()) bundle.clip = AssembleClip(manifest.clip(), payloads);
  return bundle;
}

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
  if (!manifest.has_clip()) return absl::OkStatus();
  const std::string& pinned_mesh = manifest.clip().mesh_digest();
  if (!pinned_mesh.empty() && (!manifest.has_mesh() || pinned_mesh != MeshDigest(manifest.mesh()))) {
    return Invalid("the digest of the clip's mesh does not match the mesh.");
  }
  return ValidateClipManifest(manifest.clip(), skeleton, joints);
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

absl::Status ValidateShapes(const v1::Manifest& manifest, ShapeFinder shape_of) {
  KEYREEL_RETURN_IF_ERROR(ValidateMeshShapes(manifest.mesh(), shape_of));
  KEYREEL_RETURN_IF_ERROR(ValidateSourceShapes(manifest, shape_of));
  return ValidateClipShapes(manifest.clip(), shape_of);
}

void RemoveMesh(v1::Manifest& manifest) {
  manifest.clear_mesh();
  if (manifest.has_clip()) manifest.mutable_clip()->clear_mesh_digest();
}

void AddSource(Parcel& parcel, const std::string& name, absl::string_view bytes) {
  constexpr size_t kPieceBytes = size_t{8} << 20;
  v1::SourceFile& file = *parcel.manifest.add_sources();
  file.set_name(name);
  for (size_t offset = 0; offset < bytes.size(); offset += kPieceBytes) {
    const ImagePtr piece = std::make_shared<const std::string>(bytes.substr(offset, kPieceBytes));
    Refer(*file.add_pieces(), ImageDigest(*piece), piece, parcel.payloads);
  }
}

std::vector<const v1::BlobRef*> BlobRefs(const v1::Manifest& manifest) {
  std::vector<const v1::BlobRef*> blobs;
  for (const v1::BlobRef& blob : manifest.mesh().geometries()) blobs.push_back(&blob);
  for (const v1::BlobRef& blob : manifest.mesh().images()) blobs.push_back(&blob);
  for (const v1::TrackRef& track : manifest.clip().tracks()) blobs.push_back(&track.blob());
  for (const v1::CurveRef& curve : manifest.clip().curves()) blobs.push_back(&curve.blob());
  for (const v1::SourceFile& file : manifest.sources()) {
    for (const v1::BlobRef& blob : file.pieces()) blobs.push_back(&blob);
  }
  return blobs;
}

std::vector<v1::BlobRef*> MutableBlobRefs(v1::Manifest& manifest) {
  std::vector<v1::BlobRef*> blobs;
  if (manifest.has_mesh()) {
    for (v1::BlobRef& blob : *manifest.mutable_mesh()->mutable_geometries()) blobs.push_back(&blob);
    for (v1::BlobRef& blob : *manifest.mutable_mesh()->mutable_images()) blobs.push_back(&blob);
  }
  if (manifest.has_clip()) {
    for (v1::TrackRef& track : *manifest.mutable_clip()->mutable_tracks()) blobs.push_back(track.mutable_blob());
    for (v1::CurveRef& curve : *manifest.mutable_clip()->mutable_curves()) blobs.push_back(curve.mutable_blob());
  }
  for (v1::SourceFile& file : *manifest.mutable_sources()) {
    for (v1::BlobRef& blob : *file.mutable_pieces()) blobs.push_back(&blob);
  }
  return blobs;
}

std::vector<const v1::BlobRef*> DistinctBlobRefs(const v1::Manifest& manifest) {
  std::vector<const v1::BlobRef*> blobs;
  absl::flat_hash_set<absl::string_view> seen;
  for (const v1::BlobRef* blob : BlobRefs(manifest)) {
    if (seen.insert(blob->digest()).second) blobs.push_back(blob);
  }
  return blobs;
}

}  // namespace keyreel
