// From local transforms to world space.
#pragma once

#include <vector>

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "absl/types/span.h"
#include "keyreel/model/local_pose.h"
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
void LocalToWorld(const Skeleton& skeleton, const LocalPose& local, absl::Span<WorldTransform> world);

// LocalToWorld for games: in floats, with vector instructions. One thread at a time.
class WorldMatrices {
 public:
  // `skeleton` must be valid, and is not kept.
  explicit WorldMatrices(const Skeleton& skeleton);

  // Each joint's matrix for a pose of that skeleton. They last until the next call. Does not allocate.
  absl::Span<const glm::mat4> Compute(const LocalPose& local);

 private:
  std::vector<int> parents_;
  std::vector<v1::ScaleInheritance> modes_;
  // These start with the origin, which stands as the parent of the top joints.
  std::vector<glm::mat4> matrices_;
  // As in WorldTransform. Empty if every joint takes the plain product.
  std::vector<glm::mat4> unscaled_;
  std::vector<glm::vec3> own_scales_;
  std::vector<glm::vec3> inherited_scales_;
};

}  // namespace keyreel
