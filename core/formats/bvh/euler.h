// Between BVH's angles, in degrees, and quaternions.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace keyreel::bvh {

// `axis` is 0 for X, 1 for Y or 2 for Z.
glm::dquat Turn(int axis, double degrees);

// The values of the channels Zrotation Xrotation Yrotation, in that order, that make `rotation`, which may have any
// length but zero. Of all those that do, they are the closest to `previous`.
glm::dvec3 ZxyAngles(const glm::dquat& rotation, const glm::dvec3& previous);

}  // namespace keyreel::bvh
