// Arithmetic on rotations as the model keeps them: of any length but zero.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "absl/types/span.h"

namespace keyreel {

// From a key's four numbers: x, y, z, w.
inline glm::quat RotationOf(absl::Span<const float> key) { return {key[3], key[0], key[1], key[2]}; }

// The same rotation with unit length. Doubles hold the square of any float, however tiny or huge.
inline glm::dquat Unit(const glm::quat& rotation) { return glm::normalize(glm::dquat(rotation)); }

// Turns at a steady rate along the shorter way from `from` to `to`, which have unit length. `alpha` may leave 0 to 1.
glm::dquat Slerp(const glm::dquat& from, const glm::dquat& to, double alpha);

// The smallest turn that takes one direction to the other. Neither may be zero.
glm::dquat ShortestArc(const glm::dvec3& from, const glm::dvec3& to);

// The smallest turn between two rotations of unit length, in radians. Accurate for tiny angles too.
double AngleBetween(const glm::dquat& a, const glm::dquat& b);

}  // namespace keyreel
