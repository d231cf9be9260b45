// Comparing clips by how they move.
#pragma once

#include <string>

#include "keyreel/edit/keyframes.h"
#include "keyreel/model/bundle.h"
#include "keyreel/playback/world.h"

namespace keyreel {

glm::quat Turn(float degrees, const glm::vec3& axis = {0, 0, 1});

// A Pose that moves its joint `x` metres along its own X.
Pose Slide(const std::string& name, float x, v1::Easing easing = v1::EASING_LINEAR);

// A Pose of weight 0.
Pose Through(const std::string& name, Pose child);

// ArmSkeleton, with a rest that turns and scales Arm and Hand.
Skeleton BentSkeleton();

WorldTransform WorldAt(const Bundle& bundle, const std::string& joint, double seconds);
glm::dvec3 PositionAt(const Bundle& bundle, const std::string& joint, double seconds);

// The furthest apart that a point within a metre of any joint of `a` is in the two, at `samples` + 1 even times from
// the start of `a` to its end.
double MotionGap(const Bundle& a, const Bundle& b, int samples = 97);

}  // namespace keyreel
