// A character's mesh, frozen in one pose.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// The mesh of a valid bundle as it is drawn in `pose`, which has a local transform for each joint, with its morphs at
// the weights in `curves` or else at their defaults. The result has its vertices in world space on a skeleton of one
// joint, the same materials and images, and no skin, morph or clip.
absl::StatusOr<Bundle> MakeStaticMesh(const Bundle& bundle, absl::Span<const Transform> pose,
                                      const std::map<std::string, float>& curves);

// The same in the pose that a Player previews at `seconds`, which is the rest pose if the bundle has no motion.
absl::StatusOr<Bundle> MakeStaticMesh(const Bundle& bundle, double seconds);

}  // namespace keyreel
