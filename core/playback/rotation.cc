#include "core/playback/rotation.h"

#include <cmath>

namespace keyreel {
namespace {

glm::dquat Nearer(const glm::dquat& rotation, const glm::dquat& to) {
  return glm::dot(rotation, to) < 0 ? -rotation : rotation;
}

// The arc cosine of the dot product would lose half the digits of a small angle.
double Arc(const glm::dquat& a, const glm::dquat& b) { return 2 * std::atan2(glm::length(a - b), glm::length(a + b)); }

}  // namespace

glm::dquat Slerp(const glm::dquat& from, const glm::dquat& to, double alpha) {
  const glm::dquat end = Nearer(to, from);
  const double arc = Arc(from, end);
  if (arc == 0) return from;
  return (from * std::sin((1 - alpha) * arc) + end * std::sin(alpha * arc)) / std::sin(arc);
}

glm::dquat ShortestArc(const glm::dvec3& from, const glm::dvec3& to) {
  return glm::normalize(glm::dquat(glm::normalize(from), glm::normalize(to)));
}

double AngleBetween(const glm::dquat& a, const glm::dquat& b) { return 2 * Arc(a, Nearer(b, a)); }

}  // namespace keyreel
