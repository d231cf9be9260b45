// Moving, turning and resizing a whole character. Each function changes one part, and together they agree.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Scales about the origin, then rotates, then translates. The scale goes into lengths, so no joint gains one.
struct Placement {
  glm::dvec3 translation{0.0};
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};
  double scale = 1;

  bool operator==(const Placement&) const = default;
};

// A placeholder can only be scaled, as it has no rest pose to move.
absl::StatusOr<Skeleton> Place(const Placement& placement, Skeleton skeleton);
absl::StatusOr<Clip> Place(const Placement& placement, Clip clip, const Skeleton& skeleton);
absl::StatusOr<MeshPtr> Place(const Placement& placement, const Mesh& mesh);

}  // namespace keyreel
