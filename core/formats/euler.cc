#include "core/formats/euler.h"

#include <cmath>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace keyreel {
namespace {

// The rounding in a quaternion of floats. Closer to gimbal lock than this, how Z and Y share a turn is only noise.
constexpr double kLockTolerance = 2e-7;

glm::dvec3 WoundNear(const glm::dvec3& angles, const glm::dvec3& target) {
  return angles + 360.0 * glm::round((target - angles) / 360.0);
}

}  // namespace

glm::dquat Turn(int axis, double degrees) {
  const double half = glm::radians(std::abs(degrees) <= 720 ? degrees : std::fmod(degrees, 720)) / 2;
  glm::dvec3 vector(0);
  vector[axis] = std::sin(half);
  return {std::cos(half), vector};
}

glm::dvec3 ZxyAngles(const glm::dquat& rotation, const glm::dvec3& previous) {
  // Multiplying out the three turns gives (w + x, z + y) the direction (Z + Y) / 2 and (w - x, z - y) the direction
  // (Z - Y) / 2, while X sets their lengths. Unlike an arcsine, this loses no precision near gimbal lock.
  const glm::dquat q = glm::normalize(rotation);
  const double sum_length = glm::length(glm::dvec2(q.w + q.x, q.z + q.y));
  const double difference_length = glm::length(glm::dvec2(q.w - q.x, q.z - q.y));
  const double x = glm::degrees(2 * std::atan2(sum_length, difference_length)) - 90;
  const double half_sum = glm::degrees(std::atan2(q.z + q.y, q.w + q.x));
  const double half_difference = glm::degrees(std::atan2(q.z - q.y, q.w - q.x));
  const double z = previous[0];
  if (difference_length < kLockTolerance) return WoundNear({z, x, 2 * half_sum - z}, previous);
  if (sum_length < kLockTolerance) return WoundNear({z, x, z - 2 * half_difference}, previous);
  const glm::dvec3 direct = WoundNear({half_sum + half_difference, x, half_sum - half_difference}, previous);
  const glm::dvec3 flipped = WoundNear({direct[0] + 180, 180 - x, direct[2] + 180}, previous);
  return glm::distance(flipped, previous) < glm::distance(direct, previous) ? flipped : direct;
}

glm::dvec3 XyzAngles(const glm::dquat& rotation, const glm::dvec3& previous) {
  // The mirror that swaps X and Y makes one order the other, and reverses every turn.
  const glm::dquat mirrored(rotation.w, -rotation.y, -rotation.x, -rotation.z);
  const glm::dvec3 angles = ZxyAngles(mirrored, {-previous.z, -previous.y, -previous.x});
  return {-angles[2], -angles[1], -angles[0]};
}

}  // namespace keyreel
