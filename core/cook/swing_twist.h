// A rotation as the three numbers that a stream keeps of it: twice the tangent of a quarter of its twist about X, and
// the same for the Y and Z of the swing that follows.
#pragma once

#include <cmath>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>

namespace keyreel {

// `rotation` is of unit length. Each number is from -2 to 2.
inline glm::vec3 ToSwingTwist(glm::dquat rotation) {
  if (rotation.w < 0) rotation = -rotation;
  const double swing_w = std::sqrt(rotation.w * rotation.w + rotation.x * rotation.x);
  // Any twist will do under a swing of half a turn.
  const bool defined = swing_w > 1e-12;
  const double twist_w = defined ? rotation.w / swing_w : 1;
  const double twist_x = defined ? rotation.x / swing_w : 0;
  const double stretch = 2 / (1 + swing_w);
  return {2 * twist_x / (1 + twist_w), (rotation.y * twist_w - rotation.z * twist_x) * stretch,
          (rotation.z * twist_w + rotation.y * twist_x) * stretch};
}

// For each of the three numbers, the axis that a small change in it turns about, with the radians for one unit as its
// length. The axes are in the space that the rotation is in.
inline glm::mat3 SwingTwistAxes(const glm::vec3& numbers) {
  const float y = numbers.y / 2;
  const float z = numbers.z / 2;
  const float square = y * y + z * z;
  const float inverse = 1 / (1 + square);
  const float swing = 2 * inverse * inverse;
  const float twist = 2 / (1 + numbers.x * numbers.x / 4);
  const float tilt = 2 * swing * (1 - square);
  return {glm::vec3(1 - 4 * swing * square, tilt * z, -tilt * y) * twist,
          glm::vec3(-2 * z, 1 - square + 2 * y * y, 2 * y * z) * swing,
          glm::vec3(2 * y, 2 * y * z, 1 - square + 2 * z * z) * swing};
}

}  // namespace keyreel
