// The directions of joints' axes in the world, whatever their scales.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>

#include "absl/types/span.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/playback/world.h"

namespace keyreel {

bool HasInverse(const glm::dmat3& basis);

// Without scale or shear, but still left-handed if a negative scale made it so.
glm::dmat3 Axes(const glm::dmat3& basis, const glm::dquat& otherwise);

// Left-handed axes are negated. That makes them a rotation which does the same to other rotations.
glm::dquat TurnOf(const glm::dmat3& axes);

// The origin, for a joint at the top.
WorldTransform ParentOf(const Skeleton& skeleton, absl::Span<const WorldTransform> world, int joint);

// The axes that the joint's local rotation is in.
glm::dmat3 ParentAxes(const Skeleton& skeleton, absl::Span<const WorldTransform> world, int joint);

// The smallest turn from one direction to the other, or none if either has no length.
glm::dquat Swing(const glm::dvec3& from, const glm::dvec3& to);

// Between two directions, or 0 if either has no length.
double DegreesBetween(const glm::dvec3& a, const glm::dvec3& b);

// The part of `vector` that is at right angles to `unit`.
inline glm::dvec3 Across(const glm::dvec3& vector, const glm::dvec3& unit) {
  return vector - unit * glm::dot(vector, unit);
}

}  // namespace keyreel
