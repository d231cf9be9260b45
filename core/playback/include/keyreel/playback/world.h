// From local transforms to world space.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "absl/types/span.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// Doubles, so that a hand stays steady on a character who is far from the origin.
struct WorldTransform {
  glm::dvec3 position{0.0};
  // The product of the rotations from the top joint down, of unit length. Scale does not affect it.
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};
  // Rotation, scale and shear: what a vertex is multiplied by.
  glm::dmat3 basis{1.0};

  // What children need in order to inherit scale in their own way.
  glm::dmat3 unscaled_basis{1.0};
  glm::dvec3 own_scale{1.0};
  glm::dvec3 inherited_scale{1.0};

  glm::dmat4 Matrix() const;
};

// The world transform of something placed at `local` under `parent`, such as a joint or a socket.
WorldTransform Attach(const WorldTransform& parent, const Transform& local,
                      v1::ScaleInheritance inheritance = v1::SCALE_INHERITANCE_UNSPECIFIED);

// Both spans have one entry for each joint of a valid skeleton. Does not allocate.
void LocalToWorld(const Skeleton& skeleton, absl::Span<const Transform> local, absl::Span<WorldTransform> world);

}  // namespace keyreel
