// A file's meshes, skins and materials as one Mesh.
#pragma once

#include "core/formats/gltf/hierarchy.h"
#include "core/formats/gltf/input.h"
#include "keyreel/model/mesh.h"

namespace keyreel::gltf {

// Null if the scene draws nothing.
absl::StatusOr<MeshPtr> ReadMesh(Input& input, const Hierarchy& hierarchy);

}  // namespace keyreel::gltf
