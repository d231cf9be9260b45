// A mesh for a skeleton that has lost some of its joints.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/mesh.h"

namespace keyreel {

// Gives the weights of each joint that `to` lacks to the nearest joint above it, so that the mesh is unchanged at rest.
// A part goes, and is named in `dropped`, if it hung from such a joint, or if none of its skin is left to follow. The
// result is null if every part went, or `mesh` was null.
absl::StatusOr<MeshPtr> Reskin(const MeshPtr& mesh, const Skeleton& from, const Skeleton& to,
                               std::vector<std::string>& dropped);

}  // namespace keyreel
