// What is drawn besides meshes.
#pragma once

#include <vector>

#include <glm/glm.hpp>

#include "client/editor/viewport/camera.h"

namespace keyreel::editor {

// Measured from the camera's target.
struct Vertex {
  glm::vec3 position;
  glm::vec4 colour{1};
};

// Lines on the floor, a power of ten apart, that fade with distance.
std::vector<Vertex> FloorGrid(const Camera& camera);

// Triangles: a tapered solid from each joint to each of its children, and a knob on every joint.
std::vector<Vertex> SolidBones(const Figure& figure, const glm::dvec3& origin);

}  // namespace keyreel::editor
