// The digests of whole assets, as raw SHA-256. docs/formats/digests.md defines them.
#pragma once

#include <string>

#include "keyreel/model/skeleton.h"
#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/manifest.pb.h"

namespace keyreel {

// Of the first `count` joints and their rest pose: all that a clip pins.
std::string JointsDigest(const Skeleton& skeleton, size_t count);

// Of the names, parents and scale inheritance alone, in any order.
std::string HierarchyDigest(const Skeleton& skeleton);

// `mesh_digest` is that of its default mesh, or empty.
std::string SkeletonDigest(const Skeleton& skeleton, const std::string& mesh_digest);

std::string MeshDigest(const v1::MeshManifest& mesh);
std::string ClipDigest(const v1::ClipManifest& clip);
std::string CompositionDigest(const v1::CompositionManifest& composition);

// What a manifest is taken for, unless it is known to be a skeleton with its default mesh.
v1::AssetType TypeOf(const v1::Manifest& manifest);

// The digest of the part of `manifest` that has this type. `manifest` must have a valid outline.
std::string AssetDigest(const v1::Manifest& manifest, v1::AssetType type);

// Of the skeleton, mesh and clip or composition together. `manifest` must have a valid outline.
std::string BundleDigest(const v1::Manifest& manifest);

// Records in the manifest of a clip or composition that it is on the first `count` joints of `skeleton`, or on all.
template <typename Part>
void PinJoints(const Skeleton& skeleton, Part& part, size_t count = 0) {
  part.set_joint_count(static_cast<uint32_t>(count == 0 ? skeleton.joints.size() : count));
  part.set_joints_digest(JointsDigest(skeleton, part.joint_count()));
}

}  // namespace keyreel
