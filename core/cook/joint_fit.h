// How each joint of a clip moves, and how much each of its numbers matters.
#pragma once

#include <array>
#include <vector>

#include "core/codec/compressed/lattice.h"
#include "core/cook/frames.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// A number is left without a channel if that moves nothing by more than this share of the bound.
inline constexpr float kNegligible = 0.08F;

struct JointFit {
  // The middle of its motion, or its place at the anchor. The rotation and the axes are those of a JointCode.
  Transform origin;
  glm::quat axes{1.0F, 0.0F, 0.0F, 0.0F};
  // How far each number strays from the origin.
  std::array<float, kParts> extents{};
  // The metres that one unit of each number moves anything by, if no joint makes up for it.
  std::array<float, kParts> reaches{};
  // The same for the joint's Load alone.
  std::array<float, kParts> levers{};
  // The longest that each of its axes is in world space.
  glm::vec3 sizes{1.0F};
};

struct ClipFit {
  std::vector<JointFit> joints;
  // Which joints turn about more than one axis.
  std::vector<bool> free;
  // Whether any scale is other than 1.
  bool scaled = false;
  // The longest path from a top joint to a shell, in metres.
  float reach = 0;
  // Each joint's rotation as a swing and a twist, sample after sample.
  std::vector<glm::vec3> turns;
};

ClipFit FitJoints(const Skeleton& skeleton, const Frames& frames, float bound, float shell);

}  // namespace keyreel
