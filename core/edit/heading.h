// Where a character stands on the ground, and which way it faces.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "absl/status/statusor.h"
#include "core/edit/joint_path.h"

namespace keyreel {

inline glm::dvec3 OnGround(const glm::dvec3& point) { return {point.x, 0, point.z}; }
inline glm::dquat Yaw(double radians) { return glm::angleAxis(radians, glm::dvec3(0, 1, 0)); }

// The radians about the vertical in the turn from one WorldTransform::unscaled_basis to another, whatever it tilts too.
double YawBetween(const glm::dmat3& from, const glm::dmat3& to);

// How far a joint has turned from rest about the vertical, as a curve of radians that runs on past a half turn. While
// the joint is nearly upside down it faces no way, so the curve goes straight from before that to after.
absl::StatusOr<TrackPtr> HeadingCurve(const Clip& clip, const JointPath& path);

// The joint that says which way the character faces: `root`, or if that stays level, the hips that move under it.
int FacingJoint(const Clip& clip, const Skeleton& skeleton, int root);

}  // namespace keyreel
