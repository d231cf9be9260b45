// Keyreel's one space: metres, seconds, right-handed, Y up.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace keyreel {

// Scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0.0F};
  // Keeps the bits that were authored, so it need not be of unit length. GLM's constructor takes w first.
  glm::quat rotation{1.0F, 0.0F, 0.0F, 0.0F};
  glm::vec3 scale{1.0F};

  bool operator==(const Transform&) const = default;
};

}  // namespace keyreel
