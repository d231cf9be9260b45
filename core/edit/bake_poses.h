// Tracks for motion that is computed from a clip a whole pose at a time.
#pragma once

#include <map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Keys the local poses of `skeleton` that `pose_at` gives, at the keys of `clip` and of its layers, and on the frames
// between them unless the clip holds still there. A channel that never changes gets one key, or none if it is at rest.
// A joint that is `driven` has a rotation even so, as a track is what makes a clip override another.
absl::StatusOr<std::map<TrackTarget, TrackPtr>> BakePoses(const Clip& clip, const Skeleton& skeleton,
                                                          const std::vector<bool>& driven,
                                                          absl::FunctionRef<std::vector<Transform>(double)> pose_at);

}  // namespace keyreel
