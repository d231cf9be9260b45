// Smooth surfaces from lumps of clay.
#pragma once

#include <cstdint>
#include <vector>

#include <glm/vec3.hpp>

namespace keyreel::mannequin {

// A tapered capsule, or a ball if its ends are the same.
struct Lump {
  // The joint that it moves with.
  int joint = 0;
  glm::vec3 from;
  float from_radius = 0;
  glm::vec3 to;
  float to_radius = 0;
  // Multiplies its radii along each axis.
  glm::vec3 stretch{1};
  // How far it melts into the lumps before it, in metres.
  float melt = 0.03F;

  // Roughly how far `point` is outside it. Negative inside.
  float Distance(const glm::vec3& point) const;
};

struct Surface {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  // Triangles, counter-clockwise from outside.
  std::vector<uint32_t> indices;
};

// The closed skin of the lumps, cut flat at the ground, with vertices about `spacing` apart.
Surface Sculpt(const std::vector<Lump>& lumps, float spacing);

}  // namespace keyreel::mannequin
