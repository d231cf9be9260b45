// Reading a valid geometry's vertices and corners.
#pragma once

#include <glm/vec3.hpp>

#include "keyreel/v1/mesh.pb.h"

namespace keyreel {

inline int VertexCount(const v1::Geometry& geometry) { return geometry.positions_size() / 3; }

inline int CornerCount(const v1::Geometry& geometry) {
  return geometry.indices().empty() ? VertexCount(geometry) : geometry.indices_size();
}

inline int VertexAtCorner(const v1::Geometry& geometry, int corner) {
  return geometry.indices().empty() ? corner : static_cast<int>(geometry.indices(corner));
}

// An empty array stands for zeros.
inline glm::dvec3 VectorAt(const google::protobuf::RepeatedField<float>& numbers, int vertex) {
  if (numbers.empty()) return glm::dvec3(0);
  return {numbers[3 * vertex], numbers[3 * vertex + 1], numbers[3 * vertex + 2]};
}

}  // namespace keyreel
