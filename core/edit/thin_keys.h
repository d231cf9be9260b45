#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/track.h"

namespace keyreel {

// Removes the keys between straight spans that the keys around them play to within `tolerance`: a distance between
// values or, for a rotation, radians. A track with any other easing comes back as it is.
absl::StatusOr<TrackPtr> ThinKeys(const TrackPtr& track, double tolerance, FrameRate likely_rate);

}  // namespace keyreel
