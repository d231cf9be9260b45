// Putting the meshes that Assimp read onto the skeleton that Keyreel read.
#pragma once

#include "core/formats/fbx/read/animation.h"

namespace keyreel {

// `mesh` is valid or empty, and as keyreel-convert gives it: joints are Models' IDs, vertices and weights are the
// file's own, and there is a morph for every shape, in-betweens included. Gives null if it has no parts.
absl::StatusOr<MeshPtr> AttachFbxMeshes(v1::Mesh mesh, const FbxAnimation& animation, Warnings& warnings);

}  // namespace keyreel
