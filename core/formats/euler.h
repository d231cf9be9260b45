// Between Euler angles, in degrees, and quaternions.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace keyreel {

// `axis` is 0 for X, 1 for Y or 2 for Z.
glm::dquat Turn(int axis, double degrees);

// The values of BVH's channels Zrotation Xrotation Yrotation, in that order, that make `rotation`, which may have any
// length but zero. Of all those that do, they are the closest to `previous`.
glm::dvec3 ZxyAngles(const glm::dquat& rotation, const glm::dvec3& previous);

// The same for FBX's default order, which turns about X, then Y, then Z. The angles are in that order.
glm::dvec3 XyzAngles(const glm::dquat& rotation, const glm::dvec3& previous);

}  // namespace keyreel
