// Merging what moves as one: the channels of a joint, or a curve.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/referee.h"

namespace keyreel {

// Gives a track, or null, for each of `channels`, to be played with `starts_late`. Both sides changing the subject at
// one time is a conflict, even in different channels, unless they agree.
absl::StatusOr<std::vector<TrackPtr>> MergeMotion(const Subject& subject, const std::vector<Sides<Motion>>& channels,
                                                  bool starts_late, FrameRate rate, Referee& referee);

}  // namespace keyreel
