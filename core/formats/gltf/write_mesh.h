// A Mesh as glTF meshes, skins and materials.
#pragma once

#include <vector>

#include "core/formats/gltf/output.h"
#include "keyreel/model/mesh.h"
#include "keyreel/model/skeleton.h"

namespace keyreel::gltf {

// A written node whose mesh has morphs.
struct MorphedNode {
  size_t node;
  // The first of the mesh's parts. All of them have the same morphs.
  const v1::MeshPart* part;
};

// For both, the output's first nodes are the joints of `skeleton`.

// `mesh` must last until the output is finished.
std::vector<MorphedNode> WriteMesh(const Mesh& mesh, const Skeleton& skeleton, Output& output);

// A skin of every joint, at rest, which is what makes an importer build an armature where there is no mesh.
void WriteBareSkin(const Skeleton& skeleton, Output& output);

}  // namespace keyreel::gltf
