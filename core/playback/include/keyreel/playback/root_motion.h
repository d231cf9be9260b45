#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace keyreel {

// How far an animation moves its character, in the axes that the character had before it moved.
struct RootMotion {
  glm::dvec3 position{0.0};
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};
  // 1 unless use_normalized_root_motion_scale is off.
  glm::dvec3 scale{1.0};
};

// One motion after another. `first` may also be where the character stands.
inline RootMotion Then(const RootMotion& first, const RootMotion& second) {
  return {first.position + first.rotation * (first.scale * second.position),
          glm::normalize(first.rotation * second.rotation), first.scale * second.scale};
}

}  // namespace keyreel
