#include "core/model/digests.h"

#include <algorithm>

#include "core/model/canonical.h"
#include "core/model/messages.h"
#include "keyreel/model/asset.h"

namespace keyreel {
namespace {

std::string MessageDigest(absl::string_view kind, const google::protobuf::Message& message) {
  CanonicalHash hash(kind);
  hash.AddMessage(message);
  return hash.Finish();
}

void KeepOnlyDigest(v1::BlobRef& blob) {
  blob.clear_hash();
  blob.clear_size();
}

}  // namespace

std::string JointsDigest(const Skeleton& skeleton, size_t count) {
  v1::Skeleton message = ToMessage(skeleton);
  message.clear_sockets();
  message.clear_settings();
  while (static_cast<size_t>(message.joints_size()) > count) message.mutable_joints()->RemoveLast();
  return MessageDigest("keyreel.joints.1", message);
}

std::string HierarchyDigest(const Skeleton& skeleton) {
  v1::Skeleton message = ToMessage(skeleton);
  message.clear_sockets();
  message.clear_settings();
  for (v1::Joint& joint : *message.mutable_joints()) joint.clear_rest();
  std::sort(message.mutable_joints()->pointer_begin(), message.mutable_joints()->pointer_end(),
            [](const v1::Joint* a, const v1::Joint* b) { return a->name() < b->name(); });
  return MessageDigest("keyreel.hierarchy.1", message);
}

std::string SkeletonDigest(const Skeleton& skeleton, const std::string& mesh_digest) {
  v1::SkeletonManifest manifest;
  *manifest.mutable_skeleton() = ToMessage(skeleton);
  manifest.set_mesh_digest(mesh_digest);
  return MessageDigest("keyreel.skeleton.1", manifest);
}

std::string MeshDigest(const v1::MeshManifest& mesh) {
  v1::MeshManifest content = mesh;
  for (v1::BlobRef& blob : *content.mutable_geometries()) KeepOnlyDigest(blob);
  for (v1::BlobRef& blob : *content.mutable_images()) KeepOnlyDigest(blob);
  return MessageDigest("keyreel.mesh.1", content);
}

std::string ClipDigest(const v1::ClipManifest& clip) {
  Clip outline = FromOutline(clip.outline());
  if (outline.name_is_provenance) outline.name.clear();
  outline.name_is_provenance = false;
  outline.complete = false;
  v1::ClipManifest content = clip;
  *content.mutable_outline() = ToOutline(outline);
  for (v1::TrackRef& track : *content.mutable_tracks()) KeepOnlyDigest(*track.mutable_blob());
  for (v1::CurveRef& curve : *content.mutable_curves()) KeepOnlyDigest(*curve.mutable_blob());
  if (content.has_compressed()) KeepOnlyDigest(*content.mutable_compressed());
  return MessageDigest("keyreel.clip.1", content);
}

std::string CompositionDigest(const v1::CompositionManifest& composition) {
  v1::CompositionManifest content = composition;
  // Settings that are all at their defaults then count the same as none.
  content.mutable_composition()->mutable_settings();
  return MessageDigest("keyreel.composition.1", content);
}

v1::AssetType TypeOf(const v1::Manifest& manifest) {
  if (manifest.has_composition()) return TypeOf(manifest.composition().composition());
  if (manifest.has_clip()) return v1::ASSET_TYPE_CLIP;
  return manifest.has_mesh() ? v1::ASSET_TYPE_MESH : v1::ASSET_TYPE_SKELETON;
}

std::string AssetDigest(const v1::Manifest& manifest, v1::AssetType type) {
  if (type == v1::ASSET_TYPE_CLIP) return ClipDigest(manifest.clip());
  if (type == v1::ASSET_TYPE_MESH) return MeshDigest(manifest.mesh());
  if (type != v1::ASSET_TYPE_SKELETON) return CompositionDigest(manifest.composition());
  return SkeletonDigest(FromMessage(manifest.skeleton().skeleton()).value(), manifest.skeleton().mesh_digest());
}

std::string BundleDigest(const v1::Manifest& manifest) {
  CanonicalHash hash("keyreel.bundle.1");
  hash.AddText(AssetDigest(manifest, v1::ASSET_TYPE_SKELETON));
  hash.AddText(manifest.has_mesh() ? MeshDigest(manifest.mesh()) : "");
  hash.AddText(manifest.has_clip() || manifest.has_composition() ? AssetDigest(manifest, TypeOf(manifest)) : "");
  return hash.Finish();
}

}  // namespace keyreel
