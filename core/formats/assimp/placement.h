// Putting the geometry that Assimp gives onto a skeleton.
#pragma once

#include <cstddef>
#include <string>

#include <glm/mat4x4.hpp>

#include "absl/strings/string_view.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel::assimp {

inline constexpr absl::string_view kCorrectedVertices =
    "skin weights that do not add up to 1, or colours beyond 0 to 1, are corrected.";

// Moves vertices, normals, tangents and morphs. A mirror reverses the triangles, so that they still face outwards.
void TransformGeometry(const glm::dmat4& matrix, v1::Geometry& geometry);

void AddToSkin(const std::string& joint, const glm::dmat4& inverse_bind, v1::Skin& skin);

// Ties the vertices that have no weight to `joint`, which is added to the skin if need be. Gives whether there were
// any.
bool BindLooseVertices(const std::string& joint, const glm::dmat4& inverse_bind, v1::Skin& skin,
                       v1::Geometry& geometry);

}  // namespace keyreel::assimp
