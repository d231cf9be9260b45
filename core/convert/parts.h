// Assimp's meshes as geometry.
#pragma once

#include <string>
#include <vector>

#include <assimp/mesh.h>
#include <glm/mat4x4.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel::convert {

// Each bone's place in its skin, by name. Empty for a rigid mesh.
using BoneSlots = absl::flat_hash_map<std::string, uint32_t>;

// A morph target. Each array is null, or has an entry for every vertex of the mesh.
struct Target {
  const aiVector3D* positions = nullptr;
  const aiVector3D* normals = nullptr;
  // They are offsets from the mesh's own.
  bool relative = false;
};

// Its triangles, lines and points, for those that it has, with equal vertices joined. Every influence is kept as it
// is, so a vertex may have no weight.
absl::StatusOr<std::vector<v1::Geometry>> ToGeometries(const aiMesh& mesh, const BoneSlots& bones,
                                                       absl::Span<const Target> targets);

glm::dmat4 MatrixOf(const aiMatrix4x4& matrix);
std::string ToText(const aiString& text);

}  // namespace keyreel::convert
