// How a humanoid stands in its rest pose, judged by where its joints are and never by their axes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <glm/gtc/quaternion.hpp>

#include "core/edit/body.h"
#include "keyreel/playback/world.h"

namespace keyreel::humanoid {

// The T-pose that every rest pose is measured from: palms down, feet flat, and these directions.
inline constexpr glm::dvec3 kLeftward(1, 0, 0);
inline constexpr glm::dvec3 kUp(0, 1, 0);
inline constexpr glm::dvec3 kForward(0, 0, 1);
inline constexpr glm::dquat kNoTurn(1, 0, 0, 0);

// The way that a limb points in the T-pose.
glm::dvec3 Outward(Side side, int limb);

// A place that moves with a joint.
struct Point {
  int joint = kNone;
  // From the joint, in the world at rest.
  glm::dvec3 offset{0.0};
};

struct Stance {
  Stance(const Skeleton& skeleton, const Body& body);

  glm::dvec3 RestOf(const Point& point) const { return rest[point.joint].position + point.offset; }

  std::vector<WorldTransform> rest;
  // Whether it has hips and a left and a right. If not, nothing below says anything.
  bool known = false;
  // The turn from the T-pose to the rest pose: of the trunk, and of each joint that hangs from the hips.
  glm::dquat trunk = kNoTurn;
  std::vector<std::optional<glm::dquat>> turns;
  // The trunk's, once it is stood upright.
  glm::dquat facing = kNoTurn;
  // By side: where the line of each arm starts, and where each arm and leg ends.
  std::array<Point, 2> shoulders;
  std::array<Point, 2> wrists;
  std::array<Point, 2> ankles;
  // From hip to ankle along the bones, in metres. 0 unless it has both legs.
  double leg = 0;
  // The height of its ankles when it stands, and whether the rest pose showed that, or it is a guess.
  double ankle_height = 0;
  bool rests_on_floor = false;
  // Its two sides differ, as in a frame of some motion.
  bool lopsided = false;
};

}  // namespace keyreel::humanoid
