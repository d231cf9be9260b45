// The digests of whole assets, as raw SHA-256. docs/formats/digests.md defines them.
#pragma once

#include <string>

#include "keyreel/model/skeleton.h"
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

// Records in `clip` that it is on every joint of `skeleton`.
void PinJoints(const Skeleton& skeleton, v1::ClipManifest& clip);

}  // namespace keyreel
