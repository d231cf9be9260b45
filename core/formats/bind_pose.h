// Recovering the pose that skins were bound in from their inverse bind matrices.
#pragma once

#include <map>
#include <vector>

#include <glm/mat4x4.hpp>

#include "absl/types/span.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

struct Binding {
  int joint;
  // From the vertices' space to the joint's. It must have an inverse.
  glm::dmat4 inverse_bind;
};

struct SkinBindings {
  std::vector<Binding> bindings;
  // Where the node that holds the mesh is.
  glm::dmat4 mesh_world{1};
};

// `held`, with the bind pose as its rest. The first skin that has a joint decides. A translation, rotation or scale
// keeps its own bits where the two agree to rounding, or where no skin binds it.
Skeleton WithBindPose(const Skeleton& held, absl::Span<const SkinBindings> skins);

// One-key tracks that put back in `held` whatever differs in `bound`, which has the same joints.
absl::StatusOr<std::map<TrackTarget, TrackPtr>> HeldPoseKeys(const Skeleton& held, const Skeleton& bound);

}  // namespace keyreel
