#include "core/model/manifest.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "core/model/digests.h"
#include "core/model/mesh_rules.h"
#include "core/model/messages.h"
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
  std::map<std::string, const std::map<TrackTarget, TrackPtr>*> layers = {{"", &clip.tracks}};
  for (const KeyLayer& layer : clip.layers) layers[layer.name] = &layer.tracks;
  for (const auto& [layer, tracks] : layers) {
    for (const auto& [target, track] : *tracks) {
      v1::TrackRef& added = *manifest.add_tracks();
      added.set_layer(layer);
      added.set_joint(target.joint);
      added.set_channel(target.channel);
      Refer(*added.mutable_blob(), track->digest(), track, payloads);
    }
  }
  if (clip.compressed) Refer(*manifest.mutable_compressed(), ImageDigest(*clip.compressed), clip.compressed, payloads);
  for (const auto& [name, curve] : clip.curves) {
    v1::CurveRef& added = *manifest.add_curves();
    added.set_name(name);
    added.set_kind(KindOfCurve(clip, name));
    Refer(*added.mutable_blob(), curve->digest(), curve, payloads);
  }
  return manifest;
}

v1::DependencyManifest SplitDependency(const std::string& digest, const Dependency& dependency, const Skeleton& own,
                                       Payloads& payloads) {
  v1::DependencyManifest manifest;
  manifest.mutable_reference()->set_id(dependency.id);
  manifest.mutable_reference()->set_digest(digest);
  manifest.set_name(dependency.name);
  if (*dependency.skeleton != own) *manifest.mutable_skeleton() = ToMessage(*dependency.skeleton);
  if (dependency.clip) {
    *manifest.mutable_clip() = SplitClip(*dependency.clip, payloads);
    manifest.mutable_clip()->set_mesh_digest(dependency.mesh_digest);
    PinJoints(*dependency.skeleton, *manifest.mutable_clip(), dependency.joint_count);
  } else {
    *manifest.mutable_composition()->mutable_composition() = *dependency.composition;
    PinJoints(*dependency.skeleton, *manifest.mutable_composition(), dependency.joint_count);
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

// Without payloads it has no keys.
Clip AssembleClip(const v1::ClipManifest& manifest, const Payloads* payloads) {
  Clip clip = FromOutline(manifest.outline());
  if (payloads == nullptr) return clip;
  absl::flat_hash_map<absl::string_view, std::map<TrackTarget, TrackPtr>*> layers = {{"", &clip.tracks}};
  for (KeyLayer& layer : clip.layers) layers[layer.name] = &layer.tracks;
  for (const v1::TrackRef& track : manifest.tracks()) {
    (*layers.at(track.layer()))[{track.joint(), track.channel()}] =
        std::get<TrackPtr>(payloads->at(track.blob().digest()));
  }
  for (const v1::CurveRef& curve : manifest.curves()) {
    clip.curves[curve.name()] = std::get<TrackPtr>(payloads->at(curve.blob().digest()));
    if (curve.kind() != v1::CURVE_KIND_UNSPECIFIED) clip.curve_kinds[curve.name()] = curve.kind();
  }
  if (manifest.has_compressed()) clip.compressed = std::get<ImagePtr>(payloads->at(manifest.compressed().digest()));
  return clip;
}

// From a Manifest to a Bundle, or from a DependencyManifest to a Dependency.
template <typename From, typename To>
void AssembleMotion(const From& manifest, const Payloads* payloads, To& to) {
  if (manifest.has_clip()) to.clip = AssembleClip(manifest.clip(), payloads);
  if (manifest.has_composition()) {
    to.composition = std::make_shared<const v1::Composition>(manifest.composition().composition());
  }
}

// All but the mesh.
absl::StatusOr<Bundle> AssembleBundle(const v1::Manifest& manifest, const Payloads* payloads) {
  Bundle bundle;
  KEYREEL_ASSIGN_OR_RETURN(bundle.skeleton, FromMessage(manifest.skeleton().skeleton()));
  AssembleMotion(manifest, payloads, bundle);
  if (manifest.dependencies().empty()) return bundle;
  const auto shared = std::make_shared<const Skeleton>(bundle.skeleton);
  for (const v1::DependencyManifest& part : manifest.dependencies()) {
    Dependency dependency{.id = part.reference().id(),
                          .name = part.name(),
                          .skeleton = shared,
                          .joint_count = part.has_clip() ? part.clip().joint_count() : part.composition().joint_count(),
                          .mesh_digest = part.clip().mesh_digest()};
    if (part.has_skeleton()) {
      KEYREEL_ASSIGN_OR_RETURN(Skeleton skeleton, FromMessage(part.skeleton()));
      dependency.skeleton = std::make_shared<const Skeleton>(std::move(skeleton));
    }
    AssembleMotion(part, payloads, dependency);
    bundle.dependencies[part.reference().digest()] = std::make_shared<const Dependency>(std::move(dependency));
  }
  return bundle;
}

void AddBlobRefs(const v1::ClipManifest& clip, std::vector<const v1::BlobRef*>& blobs) {
  for (const v1::TrackRef& track : clip.tracks()) blobs.push_back(&track.blob());
  for (const v1::CurveRef& curve : clip.curves()) blobs.push_back(&curve.blob());
  if (clip.has_compressed()) blobs.push_back(&clip.compressed());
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
  if (bundle.composition) {
    *manifest.mutable_composition()->mutable_composition() = *bundle.composition;
    PinJoints(bundle.skeleton, *manifest.mutable_composition());
  }
  for (const auto& [digest, dependency] : bundle.dependencies) {
    *manifest.add_dependencies() = SplitDependency(digest, *dependency, bundle.skeleton, parcel.payloads);
  }
  return parcel;
}

absl::StatusOr<Bundle> OutlineOf(const v1::Manifest& manifest) { return AssembleBundle(manifest, nullptr); }

absl::StatusOr<Bundle> Assemble(const v1::Manifest& manifest,
                                absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)> load) {
  KEYREEL_RETURN_IF_ERROR(ValidateOutline(manifest));
  return AssembleValid(manifest, load);
}

absl::StatusOr<Bundle> AssembleValid(const v1::Manifest& manifest,
                                     absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)> load) {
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
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, AssembleBundle(manifest, &payloads));
  if (manifest.has_mesh()) {
    KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, AssembleMesh(manifest.mesh(), payloads));
  }
  return bundle;
}

void RemoveMesh(v1::Manifest& manifest) {
  manifest.clear_mesh();
  if (manifest.has_clip()) manifest.mutable_clip()->clear_mesh_digest();
}

void SortTracks(v1::ClipManifest& clip) {
  const auto place = [](const v1::TrackRef* it) {
    return std::tuple<absl::string_view, absl::string_view, int>(it->layer(), it->joint(), it->channel());
  };
  std::stable_sort(clip.mutable_tracks()->pointer_begin(), clip.mutable_tracks()->pointer_end(),
                   [&](const v1::TrackRef* a, const v1::TrackRef* b) { return place(a) < place(b); });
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
  AddBlobRefs(manifest.clip(), blobs);
  for (const v1::DependencyManifest& dependency : manifest.dependencies()) AddBlobRefs(dependency.clip(), blobs);
  for (const v1::SourceFile& file : manifest.sources()) {
    for (const v1::BlobRef& blob : file.pieces()) blobs.push_back(&blob);
  }
  return blobs;
}

std::vector<const v1::BlobRef*> BlobRefs(const v1::ClipManifest& clip) {
  std::vector<const v1::BlobRef*> blobs;
  AddBlobRefs(clip, blobs);
  return blobs;
}

std::vector<v1::BlobRef*> MutableBlobRefs(v1::Manifest& manifest) {
  std::vector<v1::BlobRef*> blobs;
  for (const v1::BlobRef* blob : BlobRefs(manifest)) {
    // A reference that was left out is protobuf's shared default, and no valid manifest has one.
    if (blob != &v1::BlobRef::default_instance()) blobs.push_back(const_cast<v1::BlobRef*>(blob));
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
