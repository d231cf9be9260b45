// The pose that a file's skins were bound in.
#pragma once

#include "core/formats/fbx/read/hierarchy.h"

namespace keyreel::fbx_in {

// The hierarchy's skeleton, resting where its skins' clusters, or else its bind poses, put it. A translation, rotation
// or scale keeps its node's own bits where the two agree to rounding, or where nothing binds it.
absl::StatusOr<Skeleton> ReadRestPose(Objects& objects, const Hierarchy& hierarchy, const Space& space);

}  // namespace keyreel::fbx_in
