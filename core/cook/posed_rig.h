// One pose in world space, as the choice of steps and of whole numbers needs to know it.
#pragma once

#include <vector>

#include <glm/mat3x3.hpp>

#include "absl/types/span.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// The points whose error a joint answers for, as weights at offsets from it: its own shell, and what it carries as far
// as the next joints that can turn to correct themselves.
struct Load {
  float weight = 0;
  glm::vec3 moment{0.0F};
  // The weighted sum of each offset times its transpose.
  glm::mat3 spread{0.0F};

  // Half the slope of the points' weighted squared error, for a small `turn` of them all.
  glm::vec3 Resist(const glm::vec3& turn) const {
    return (spread[0].x + spread[1].y + spread[2].z) * turn - spread * turn;
  }
};

struct PosedJoint {
  // From the parent.
  glm::vec3 offset{0.0F};
  // What a unit of its translation along each axis moves it by.
  glm::mat3 slides{1.0F};
  // Takes an axis that its rotation is about to world space. Unlike a rotation, it allows for mirrored ancestors.
  glm::mat3 parent_axes{1.0F};
  // Its own axes, of unit length.
  glm::mat3 axes{1.0F};
  Load load;
};

class PosedRig {
 public:
  // `scaled` is whether any pose has a scale other than 1.
  PosedRig(const Skeleton& skeleton, float shell, bool scaled);

  // Leaves the loads alone.
  void Pose(absl::Span<const Transform> pose);
  // `free` says which joints turn about every axis.
  void Weigh(const std::vector<bool>& free);

  const PosedJoint& operator[](size_t joint) const { return joints_[joint]; }

 private:
  void PoseScaled(absl::Span<const Transform> pose);

  const Skeleton& skeleton_;
  float shell_;
  std::vector<PosedJoint> joints_;
  // Empty unless it is scaled.
  std::vector<WorldTransform> world_;
};

}  // namespace keyreel
