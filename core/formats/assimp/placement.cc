#include "core/formats/assimp/placement.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <glm/gtc/type_ptr.hpp>

namespace keyreel::assimp {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

glm::dvec3 Get(const Floats& numbers, int at) { return {numbers[at], numbers[at + 1], numbers[at + 2]}; }

void Set(Floats& numbers, int at, const glm::dvec3& vector) {
  for (int axis = 0; axis < 3; ++axis) numbers[at + axis] = static_cast<float>(vector[axis]);
}

glm::dvec3 Direction(const glm::dvec3& vector) {
  return glm::length(vector) > 0 ? glm::normalize(vector) : glm::dvec3(0, 1, 0);
}

void TransformNormals(const glm::dmat3& basis, double sign, v1::Geometry& geometry) {
  // The inverse transpose but for its size, and defined even where an axis has no length.
  const glm::dmat3 turn =
      sign * glm::dmat3(glm::cross(basis[1], basis[2]), glm::cross(basis[2], basis[0]), glm::cross(basis[0], basis[1]));
  Floats& normals = *geometry.mutable_normals();
  for (v1::MorphDeltas& morph : *geometry.mutable_morphs()) {
    for (int at = 0; at < std::min(morph.normals_size(), normals.size()); at += 3) {
      const glm::dvec3 base = Get(normals, at);
      Set(*morph.mutable_normals(), at, Direction(turn * (base + Get(morph.normals(), at))) - Direction(turn * base));
    }
  }
  for (int at = 0; at < normals.size(); at += 3) Set(normals, at, Direction(turn * Get(normals, at)));
}

void ReverseTriangles(v1::Geometry& geometry) {
  auto& indices = *geometry.mutable_indices();
  if (indices.empty()) {
    indices.Resize(geometry.positions_size() / 3, 0);
    std::iota(indices.begin(), indices.end(), 0);
  }
  for (int at = 0; at + 2 < indices.size(); at += 3) indices.SwapElements(at + 1, at + 2);
}

}  // namespace

void TransformGeometry(const glm::dmat4& matrix, v1::Geometry& geometry) {
  if (matrix == glm::dmat4(1)) return;
  const glm::dmat3 basis(matrix);
  const bool mirrors = glm::determinant(basis) < 0;
  Floats& positions = *geometry.mutable_positions();
  for (int at = 0; at < positions.size(); at += 3) Set(positions, at, matrix * glm::dvec4(Get(positions, at), 1));
  for (v1::MorphDeltas& morph : *geometry.mutable_morphs()) {
    Floats& deltas = *morph.mutable_positions();
    for (int at = 0; at < deltas.size(); at += 3) Set(deltas, at, basis * Get(deltas, at));
  }
  TransformNormals(basis, mirrors ? -1 : 1, geometry);
  Floats& tangents = *geometry.mutable_tangents();
  for (int at = 0; at < tangents.size(); at += 4) {
    Set(tangents, at, Direction(basis * Get(tangents, at)));
    if (mirrors) tangents[at + 3] = -tangents[at + 3];
  }
  if (mirrors && geometry.topology() == v1::TOPOLOGY_UNSPECIFIED) ReverseTriangles(geometry);
}

void AddToSkin(const std::string& joint, const glm::dmat4& inverse_bind, v1::Skin& skin) {
  skin.add_joints(joint);
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 3; ++row) skin.add_inverse_bind_matrices(static_cast<float>(inverse_bind[column][row]));
    skin.add_inverse_bind_matrices(column == 3 ? 1 : 0);
  }
}

bool BindLooseVertices(const std::string& joint, const glm::dmat4& inverse_bind, v1::Skin& skin,
                       v1::Geometry& geometry) {
  const int influences = geometry.weights_size() / (geometry.positions_size() / 3);
  std::optional<uint32_t> index;
  for (int at = 0; at < geometry.weights_size(); at += influences) {
    const auto weights = geometry.weights().begin() + at;
    if (std::any_of(weights, weights + influences, [](float weight) { return weight > 0; })) continue;
    if (!index) {
      const auto found = std::find(skin.joints().begin(), skin.joints().end(), joint);
      index = static_cast<uint32_t>(found - skin.joints().begin());
      if (found == skin.joints().end()) AddToSkin(joint, inverse_bind, skin);
    }
    geometry.set_joints(at, *index);
    geometry.set_weights(at, 1);
  }
  return index.has_value();
}

}  // namespace keyreel::assimp
