// Putting a clip on another skeleton with the same joints, without changing its motion. Arguments must be valid.
#pragma once

#include <map>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// Whether each joint of `from`, which fits `to`, rests there within 0.01 cm in world space and 0.01 degrees, with
// a scale within 0.01%.
bool SameRest(const Skeleton& from, const Skeleton& to);

// A one-key track at time 0, holding the rest value of `from`, for each channel whose rest in `to` has another value.
// Adding those that a clip lacks keeps its motion, unless its tracks start late, which Bind sees to. There are none for
// a placeholder, whose clips follow any rest. `from` must fit `to`.
std::map<TrackTarget, TrackPtr> RestTracks(const Skeleton& from, const Skeleton& to);

// The clip that moves on `to` as `clip` does on `from`, which must fit. From a placeholder, whose keys are deltas,
// to a real skeleton, each key is applied to its joint's rest.
absl::StatusOr<Clip> Bind(const Clip& clip, const Skeleton& from, const Skeleton& to);

}  // namespace keyreel
