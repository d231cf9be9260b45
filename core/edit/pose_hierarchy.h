// The joints that trees of Poses speak of.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/edit/keyframes.h"

namespace keyreel {

// `rig`, which must be valid, or without one a placeholder made from the Poses, in the order that they first appear.
// Refuses duplicate part names and trees that are too deep. Where the Poses and the rig disagree, it adds to
// `warnings`.
absl::StatusOr<Skeleton> SkeletonForPoses(absl::Span<const Keyframe* const> keyframes, const Skeleton* rig,
                                          std::vector<std::string>& warnings);

}  // namespace keyreel
