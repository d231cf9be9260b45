#include "core/edit/axes.h"

#include <cmath>

#include "core/playback/rotation.h"

namespace keyreel {

bool HasInverse(const glm::dmat3& basis) { return std::isnormal(glm::determinant(basis)); }

glm::dmat3 Axes(const glm::dmat3& basis, const glm::dquat& otherwise) {
  if (!HasInverse(basis)) return glm::mat3_cast(otherwise);
  const glm::dvec3 x = glm::normalize(basis[0]);
  const glm::dvec3 z = glm::normalize(glm::cross(x, basis[1]));
  return {x, glm::cross(z, x), glm::dot(z, basis[2]) < 0 ? -z : z};
}

glm::dquat TurnOf(const glm::dmat3& axes) {
  return glm::normalize(glm::quat_cast(glm::determinant(axes) < 0 ? axes * -1.0 : axes));
}

WorldTransform ParentOf(const Skeleton& skeleton, absl::Span<const WorldTransform> world, int joint) {
  const int parent = skeleton.joints[joint].parent;
  return parent == Joint::kNoParent ? WorldTransform() : world[parent];
}

glm::dmat3 ParentAxes(const Skeleton& skeleton, absl::Span<const WorldTransform> world, int joint) {
  const WorldTransform above = ParentOf(skeleton, world, joint);
  return Axes(Attach(above, {}, skeleton.joints[joint].scale_inheritance).unscaled_basis, above.rotation);
}

glm::dquat Swing(const glm::dvec3& from, const glm::dvec3& to) {
  if (!std::isnormal(glm::dot(from, from) * glm::dot(to, to))) return {1, 0, 0, 0};
  return ShortestArc(from, to);
}

double DegreesBetween(const glm::dvec3& a, const glm::dvec3& b) {
  const double sine = glm::length(glm::cross(a, b));
  const double cosine = glm::dot(a, b);
  return sine == 0 && cosine == 0 ? 0 : glm::degrees(std::atan2(sine, cosine));
}

}  // namespace keyreel
